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

// streamAt stores whole lines past the cache if the run asks for that, and they are aligned.
func (f *function) streamAt(s *ir.Store, v, at value) {
	mask := f.inst("i64", "select %v, i64 %d, i64 -1", f.expr(f.streamed[s.Func]), lineBytes-1)
	offset := f.inst("i64", "and %v, %s", f.inst("i64", "ptrtoint %v to i64", at), mask.name)
	f.branch(f.inst("i1", "icmp eq %v, 0", offset),
		func() { f.line("store %v, %v, align %d, !nontemporal !{i32 1}", v, at, lineBytes) },
		func() { f.line("store %v, %v, align %d", v, at, s.Value.Type.Bytes()) })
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
