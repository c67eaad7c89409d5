package pages

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// PreferHuge asks for huge pages, where a system gives them only on request. A
// stencil walks many rows at once, and with small pages each row is a page of its own.
func PreferHuge(memory []byte) {
	skip := -int(uintptr(unsafe.Pointer(unsafe.SliceData(memory)))) & (hugePage - 1)
	if whole := (len(memory) - skip) &^ (hugePage - 1); whole > 0 {
		_ = syscall.Madvise(memory[skip:][:whole], syscall.MADV_HUGEPAGE) // only advice
	}
}
