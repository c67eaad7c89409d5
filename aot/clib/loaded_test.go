//go:build unix

package clib_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/halide"
	"github.com/lux/lux/internal/dynlib"
)

// A loaded library is one that is in this process.
type loaded struct {
	argv    func(*unsafe.Pointer) int32
	threads func(int32) int32
}

var (
	lastMessage string
	keepMessage = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(_ uintptr, message *byte) {
			n := 0
			for *(*byte)(unsafe.Add(unsafe.Pointer(message), n)) != 0 {
				n++
			}
			lastMessage = string(unsafe.Slice(message, n))
		})
	})
)

// load links a generated library into a shared one, and opens that.
func load(t testing.TB, program lux.Program, opts clib.Options) (l loaded) {
	dir := t.TempDir()
	generate(t, dir, "f", program, opts)
	command(t, dir, "cc", "-shared", "-fPIC", "-pthread", "-o", "f.so", write(t, dir, "f.c", "#include \"f.h\"\nvoid (*keep)(void) = f_release;\n"), "libf.a")
	lib, err := dynlib.Open(filepath.Join(dir, "f.so"))
	must(t, err)
	var release func()
	var setHandler func(uintptr)
	must(t, errors.Join(lib.Bind(&l.argv, "f_argv"), lib.Bind(&l.threads, "f_set_num_threads"), lib.Bind(&release, "f_release"), lib.Bind(&setHandler, "f_set_error_handler")))
	setHandler(keepMessage())
	t.Cleanup(release)
	return l
}

// An operand is an argument: a buffer, a halide_buffer_t, or else the bits of a scalar.
type operand struct {
	buffer *buffer.Untyped
	raw    *halide.Buffer
	bits   uint64
}

// with lends a callback the pointers that the library takes.
func with(operands []operand, argv []unsafe.Pointer, callback func([]unsafe.Pointer) error) error {
	if len(operands) == 0 {
		return callback(argv)
	}
	next := func(h *halide.Buffer) error { return with(operands[1:], append(argv, unsafe.Pointer(h)), callback) }
	switch o := &operands[0]; {
	case o.buffer != nil:
		return halide.BorrowWrite(o.buffer, next)
	case o.raw != nil:
		return next(o.raw)
	default:
		defer runtime.KeepAlive(o)
		return with(operands[1:], append(argv, unsafe.Pointer(&o.bits)), callback)
	}
}

func (l loaded) call(operands ...operand) error {
	return with(operands, nil, func(argv []unsafe.Pointer) error {
		if code := l.argv(&argv[0]); code != 0 {
			return fmt.Errorf("%d: %s", code, lastMessage)
		}
		return nil
	})
}
