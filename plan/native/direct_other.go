//go:build !(linux && amd64)

package native

func callDirectly(uintptr, *[5]uintptr) bool { return false }
