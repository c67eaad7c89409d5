package stored

import "reflect"

const Magic = magic

func Layout() (string, error) { return format.Layout(reflect.TypeFor[Plan]()) }
