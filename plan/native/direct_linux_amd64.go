package native

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// stackBytes is what a thread has by default. Only the pages that are touched cost memory.
const stackBytes = 8 << 20

// A stack is memory for a kernel's frame, above a page that faults.
type stack struct{ pages []byte }

var stacks = sync.Pool{New: func() any {
	pages, err := unix.Mmap(-1, 0, stackBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_STACK|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	s := &stack{pages}
	runtime.AddCleanup(s, func(pages []byte) { _ = unix.Munmap(pages) }, pages)
	if unix.Mprotect(pages[:unix.Getpagesize()], unix.PROT_NONE) != nil {
		return nil
	}
	return s
}}

// callDirectly calls a kernel without Go's scheduler knowing, and reports whether it could.
// While every processor is in a foreign call, the runtime's monitor takes them away and wakes
// threads for them, ten thousand times a second, which costs the kernels a tenth of their time.
func callDirectly(address uintptr, words *[5]uintptr) bool {
	s, ok := stacks.Get().(*stack)
	if ok {
		callOn(uintptr(unsafe.Pointer(&s.pages[0]))+stackBytes, address, words)
		stacks.Put(s)
	}
	return ok
}

// callOn calls a C function with a stack that starts at top.
//
//go:noescape
func callOn(top, address uintptr, words *[5]uintptr)
