package hostcodegen

import (
	"github.com/lux/lux/ir"
)

const lineBytes = 64

// streams reports whether a dense store may go past the cache. Parts of lines that do are several times as slow as others.
func (f *function) streams(s *ir.Store) bool {
	t := s.Value.Type
	return f.host.arch == "amd64" && f.streamed[s.Func] != nil && s.Atomic == ir.Plain && int(t.Lanes)*t.Bytes()%lineBytes == 0
}

// streamText stores the register $2 at $1, past the cache if $0 is 0. Its branch is in assembly, as
// LLVM takes apart, lane by lane, any vector of three channels that lives across a branch of its own.
const streamText = `call void asm sideeffect "testq $0, $0; jnz 1f; %[1]smovntps $2, ($1); jmp 2f; 1: %[1]smovups $2, ($1); 2:", "r,r,v,~{flags},~{memory}"(%[2]v, %[3]v, %[4]v) nounwind`

// streamAt stores whole lines past the cache if the run asks for that, and they are aligned.
func (f *function) streamAt(s *ir.Store, v, at value) {
	mask := f.inst("i64", "select %v, i64 %d, i64 -1", f.expr(f.streamed[s.Func]), lineBytes-1)
	offset := f.inst("i64", "and %v, %s", f.inst("i64", "ptrtoint %v to i64", at), mask.name)
	t, width, prefix := s.Value.Type, f.host.VectorBytes(), ""
	if f.host.has("avx") {
		prefix = "v"
	}
	register := t.WithLanes(width / t.Bytes())
	for lane := 0; lane < int(t.Lanes); lane += int(register.Lanes) {
		words := f.cast(f.piece(register, v, lane, int(t.Lanes)), ir.Float32.WithLanes(width/4))
		f.line(streamText, prefix, offset, f.inst("ptr", "getelementptr i8, %v, i64 %d", at, lane*t.Bytes()), words)
	}
	f.unfenced = true
}

// fence is what a kernel ends with, so that whoever hears that it has ended sees what it streamed.
func (f *function) fence() string {
	if !f.unfenced {
		return ""
	}
	f.declarations["declare void @llvm.x86.sse.sfence()"] = true
	return "  call void @llvm.x86.sse.sfence()\n"
}
