package clib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/hostcodegen"
)

// keywords are those of C and C++ that a pipeline might be named.
const keywords = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const consteval
constexpr constinit const_cast continue co_await co_return co_yield decltype default delete do double dynamic_cast else enum explicit
export extern false float for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr operator or or_eq
private protected public register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile while xor xor_eq`

// systemNames are those of the systems' C libraries that a pipeline might be given. A linker
// would send all the program's own calls of such a function to the pipeline, without a word.
const systemNames = `abort abs accept access acos acosh advance alarm asin asinh atan atan2 atanh backtrace basename bind brk calloc cbrt
ceil clock clog clone close conj connect copysign cos cosh daemon daylight dirname div dup environ erf erfc err errno error exit exp exp10
exp2 expm1 fabs fdim finite flock floor fma fmax fmin fmod fork free frexp gamma glob hypot iconv index ioctl isinf isnan j0 j1 jn kill labs
ldexp lgamma link listen log log10 log1p log2 logb login logout lrint lround malloc mkdir mmap modf mount mremap nan nice open pause pipe poll
pow printf puts qsort raise rand random read realloc reboot recv remainder remove rename revoke rewind rindex rint round scanf select send
shutdown signal sin sincos sinh sleep socket splice sqrt stat stderr stdin stdout step swab sync system tan tanh tee tgamma time times
timezone trunc truncate unlink wait warn write y0 y1 yn`

// Taken reports whether C, C++, the C library or lux's runtime has a use for an identifier, so that it cannot name a function.
func Taken(name string) bool {
	return slices.Contains(strings.Fields(keywords+" "+systemNames+" lux halide"), name) || runtimeUses(name)
}

func checkName(name string) error {
	switch {
	case !hostcodegen.IsIdentifier(name):
		return fmt.Errorf("%q cannot name a C function; use letters, digits and underscores", name)
	case Taken(name), strings.HasPrefix(name, "_"), strings.HasPrefix(name, "lux_"), strings.HasPrefix(name, "halide_"):
		return fmt.Errorf("%q cannot name the function, as C, C++ or one of their libraries has a use for it; choose another name", name)
	}
	return nil
}
