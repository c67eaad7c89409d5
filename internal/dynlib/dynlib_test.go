package dynlib

import (
	"errors"
	"strings"
	"testing"
)

func TestBindCallsTheFirstLibraryFound(t *testing.T) {
	libc, err := Open("libabsent.so", "libc.so.6", "/usr/lib/libSystem.B.dylib", "msvcrt.dll")
	if err != nil {
		t.Fatal(err)
	}
	var abs func(int32) int32
	if err := libc.Bind(&abs, "abs"); err != nil {
		t.Fatal(err)
	}
	if got := abs(-7); got != 7 {
		t.Errorf("abs(-7) = %d", got)
	}
	if err := libc.Bind(&abs, "absent"); !errors.Is(err, ErrNotFound) {
		t.Errorf("binding a missing symbol: %v", err)
	}
}

func TestMissingLibraryIsNamed(t *testing.T) {
	_, err := Open("libabsent.so")
	if !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "libabsent.so") {
		t.Errorf("got %v", err)
	}
}
