// Package dynlib opens shared libraries at run time, without cgo.
package dynlib

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ebitengine/purego"
)

// ErrNotFound is the cause when a library or one of its symbols is missing.
var ErrNotFound = errors.New("not found")

// A Library is an open shared library. It stays loaded until the process ends.
type Library struct {
	name   string
	handle uintptr
}

// Open loads the first of the named libraries that it can. The library's symbols
// stay private, so that two versions of one library can share a process.
func Open(names ...string) (*Library, error) {
	causes := make([]string, 0, len(names))
	for _, name := range names {
		handle, err := load(name)
		if err == nil {
			return &Library{name, handle}, nil
		}
		causes = append(causes, err.Error())
	}
	return nil, fmt.Errorf("library %w (%s)", ErrNotFound, strings.Join(causes, "; "))
}

// Name is the name under which the library was opened.
func (l *Library) Name() string { return l.name }

// Symbol gives the address of an exported symbol.
func (l *Library) Symbol(name string) (uintptr, error) {
	address, err := lookup(l.handle, name)
	if err != nil || address == 0 {
		return 0, fmt.Errorf("%s: symbol %s %w", l.name, name, ErrNotFound)
	}
	return address, nil
}

// Bind makes the Go function variable that fnPtr points to call the named C function.
func (l *Library) Bind(fnPtr any, name string) error {
	address, err := l.Symbol(name)
	if err != nil {
		return err
	}
	purego.RegisterFunc(fnPtr, address)
	return nil
}
