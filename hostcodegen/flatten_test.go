package hostcodegen

import (
	"strings"
	"testing"
)

func TestCodeThatCannotRunAtAnyAddressIsRefused(t *testing.T) {
	h, err := OpenTarget(Target{OS: "linux", Arch: "amd64", Level: "sse4"})
	if err != nil {
		t.Fatal(err)
	}
	for want, module := range map[string]string{
		"addresses among its constants": "@table = internal constant ptr @kernel\ndefine ptr @kernel() nounwind { ret ptr @table }",
		"call outside":                  "declare void @outside()\ndefine void @kernel() nounwind {\ncall void @outside()\nret void }",
	} {
		object, err := h.Link(module)
		if err == nil {
			_, err = flatten(object)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}
