package plancache

import (
	"reflect"
	"testing"
)

func TestEveryPartOfARecipeCanBeHashed(t *testing.T) {
	if _, err := recipes.Layout(reflect.TypeFor[Recipe]()); err != nil {
		t.Errorf("%v; if it only repeats other fields, omit it", err)
	}
}
