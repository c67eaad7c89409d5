package ir

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// Pos is a place in the user's source.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

const module = "github.com/lux/lux"

// Caller is the innermost place on the stack that is outside the packages in
// which users write algorithms and schedules.
func Caller() Pos {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		f, more := frames.Next()
		ours := strings.HasPrefix(f.Function, module+".") || strings.HasPrefix(f.Function, module+"/schedule.")
		if !ours || !more {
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
