package common

import (
	"os"
	"strconv"
)

// Knob is a tuning aid.
func Knob(name string, v int) int {
	if n, err := strconv.Atoi(os.Getenv("K_" + name)); err == nil {
		return n
	}
	return v
}
