//go:build linux

package faults

import (
	"cmp"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/vk/internal/loader"
	"github.com/lux/lux/vk/internal/raw"
)

// A call is one that has been intercepted.
type call struct {
	*command
	address uintptr
	args    []uintptr
}

// forward makes the real call.
func (c *call) forward() uintptr {
	result, _, _ := purego.SyscallN(c.address, c.args...)
	return result
}

// pointer gives an argument that is an address. Its caller keeps what is there alive and in place.
func pointer[T any](c *call, arg int) *T { return *(**T)(unsafe.Pointer(&c.args[arg])) }

// An interposer gives lux its own functions in the place of Vulkan's.
type interposer struct {
	commands map[string]*command
	handle   func(*call) uintptr

	mu sync.Mutex
	// stands holds the function for each real one, since a process can have only so many callbacks.
	stands map[standKey]uintptr
}

type standKey struct {
	*command
	address uintptr
}

// interpose must come before any use of package vk.
func interpose(handle func(*call) uintptr) error {
	commands, err := readRegistry()
	if err != nil {
		return err
	}
	entry, err := loader.Entry()
	if err != nil {
		return err
	}
	in := &interposer{commands: commands, handle: handle, stands: map[standKey]uintptr{}}
	ours := in.standIn("vkGetInstanceProcAddr", entry)
	loader.Entry = func() (uintptr, error) { return ours, nil }
	return nil
}

func (in *interposer) standIn(name string, address uintptr) uintptr {
	if address == 0 {
		return 0
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	key := standKey{cmp.Or(in.commands[name], in.commands[strings.TrimSuffix(name, "KHR")]), address}
	if in.stands[key] == 0 {
		in.stands[key] = purego.NewCallback(func(a, b, c, d, e, f, g, h, i, j uintptr) uintptr {
			return in.receive(&call{key.command, address, []uintptr{a, b, c, d, e, f, g, h, i, j}[:len(key.Params)]})
		})
	}
	return in.stands[key]
}

func (in *interposer) receive(c *call) uintptr {
	if strings.HasSuffix(c.Name, "ProcAddr") {
		return in.standIn(raw.GoString(pointer[byte](c, 1)), c.forward())
	}
	return in.handle(c)
}

// callPath names the way through lux by which the current call was reached.
func callPath() string {
	var pcs [128]uintptr
	var path []string
	for frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs[:])]); ; {
		frame, more := frames.Next()
		_, name, ours := strings.Cut(frame.Function, "lux/")
		if ours && !strings.Contains(name, "vk/internal/") {
			path = append(path, strings.TrimPrefix(name, "lux/"))
		}
		if !more {
			return strings.Join(path, " < ")
		}
	}
}
