package buffer

import "syscall"

const hugePage = 2 << 20

// preferHugePages asks for them, where a system gives them only on request. A
// stencil walks many rows at once, and with small pages each row is a page of its own.
func preferHugePages(memory []byte) {
	skip := -addressOf(memory) & (hugePage - 1)
	if whole := (len(memory) - skip) &^ (hugePage - 1); whole > 0 {
		_ = syscall.Madvise(memory[skip:][:whole], syscall.MADV_HUGEPAGE) // only advice
	}
}
