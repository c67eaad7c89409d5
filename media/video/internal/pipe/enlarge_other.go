//go:build !linux

package pipe

import "os"

// Enlarge does nothing on a system whose pipes have one size.
func Enlarge(*os.File, int) {}
