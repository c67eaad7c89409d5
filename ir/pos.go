package ir

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Pos is a place in the user's source.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

const module = "github.com/lux/lux"

// Caller is the innermost place on the stack that is outside the packages that users call.
func Caller() Pos {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		f, more := frames.Next()
		ours := slices.ContainsFunc([]string{".", "/schedule.", "/buffer.", "/media.", "/filter."},
			func(pkg string) bool { return strings.HasPrefix(f.Function, module+pkg) })
		// The runtime's frames come first while a panic is being recovered.
		if !ours && !strings.HasPrefix(f.Function, "runtime.") || !more {
			return Pos{f.File, f.Line}
		}
	}
}

// An Error is a mistake in a user's algorithm or schedule.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf makes an Error.
func Errorf(pos Pos, format string, args ...any) error {
	return &Error{pos, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s", e.Pos, e.Message) }
