package filter

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
)

// An Option is one of a filter's last arguments, such as a [Border]. Each filter says which
// it takes. Any other is a mistake, and so are two of one kind.
type Option interface{ option() string }

// A call is one use of a filter. It has the Vars that the filter's stages share, and gathers
// the caller's mistakes. A filter begins one, checks its arguments, returns [failed] if
// one is too wrong to go on with, and else returns its result through [finish].
type call struct {
	name string
	// src is never nil, and has at least x and y.
	src  lux.Shaped
	x, y lux.Var
	// vars are x, y and one for each further dimension of src.
	vars         lux.Vars
	options      []Option
	mistakes     []string
	requirements []requirement
}

type requirement struct {
	cond    lux.Expr[bool]
	message string
	shown   []coord
}

// begin starts a call of the named filter. It gives src back, or something harmless if src is no picture.
func begin[T lux.Scalar](name string, src lux.Source[T], options ...Option) (*call, lux.Source[T]) {
	c := &call{name: name, x: lux.NewVar("x"), y: lux.NewVar("y"), options: slices.Clone(options)}
	src = picture(c, "the source", src)
	c.src, c.vars = src, lux.Vars{c.x, c.y}
	for range src.Rank() - 2 {
		c.vars = append(c.vars, lux.NewVar("c"))
	}
	return c, src
}

// picture checks that an argument is one, and gives it back, or something harmless.
func picture[T lux.Scalar](c *call, what string, src lux.Source[T]) lux.Source[T] {
	v := reflect.ValueOf(src)
	if c.check(v.IsValid() && (v.Kind() != reflect.Pointer || !v.IsNil()), "%s is nil; pass an input or a Func", what) &&
		c.check(src.Rank() >= 2, "%s has %d dimensions; a picture has x, y and perhaps channels", what, src.Rank()) {
		return src
	}
	return lux.Define(what, lux.Vars{c.x, c.y}, lux.K(*new(T))).Sized(lux.I(1), lux.I(1))
}

// check notes a mistake unless ok, which it returns.
func (c *call) check(ok bool, format string, args ...any) bool {
	if !ok {
		c.mistakes = append(c.mistakes, fmt.Sprintf(format, args...))
	}
	return ok
}

func (c *call) ok() bool { return len(c.mistakes) == 0 }

// require refuses each run in which cond, a formula of parameters and sizes, is false.
func (c *call) require(cond lux.Expr[bool], message string, shown ...coord) {
	c.requirements = append(c.requirements, requirement{cond, message, shown})
}

// within checks that q is from lo to hi: now if it is fixed, and else in each run.
func within[T int32 | float32](c *call, what string, q quantity[T], lo, hi T) quantity[T] {
	switch {
	case !q.fixed:
		c.require(q.GeK(lo).And(q.LeK(hi)), fmt.Sprintf("%s must be from %v to %v", what, lo, hi))
	case !c.check(q.k >= float64(lo) && q.k <= float64(hi), "%s is %v; it must be from %v to %v", what, q.k, lo, hi):
		return quantity[T]{lux.K(lo), float64(lo), true}
	}
	return q
}

// finite checks that no value is NaN or infinite as a float32.
func (c *call) finite(what string, values ...float64) bool {
	return c.check(!slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }), "%s must be finite", what)
}

// option takes the caller's option of one kind, if there is one.
func option[O Option](c *call, fallback O) O {
	i := slices.IndexFunc(c.options, func(o Option) bool { _, ok := o.(O); return ok })
	if i < 0 {
		return fallback
	}
	chosen := c.options[i].(O)
	c.options = slices.Delete(c.options, i, i+1)
	return chosen
}

// at gives the coordinates x and y, in the channel that is being defined.
func (c *call) at(x, y coord) []coord {
	coords := []coord{x, y}
	for _, v := range c.vars[2:] {
		coords = append(coords, v)
	}
	return coords
}

// here gives the coordinates that are being defined.
func (c *call) here() []coord { return c.at(c.x, c.y) }

// define makes a stage over the call's Vars. It has no size.
func define[T lux.Scalar](c *call, name string, value lux.Expr[T]) *lux.Func[T] {
	return lux.Define(name, c.vars, value)
}

// result finishes the call with a stage that has the source's region.
func result[T lux.Scalar](c *call, name string, value lux.Expr[T]) *lux.Func[T] {
	return finish(c, define(c, name, value).SizedLike(c.src))
}

// failed is the result of a call that has mistakes.
func failed[T lux.Scalar](c *call) *lux.Func[T] {
	c.options = nil // which the filter did not get as far as
	return result(c, c.name, lux.K(*new(T)))
}

// finish makes f, which the call defined, carry its mistakes and requirements to Compile.
func finish[T lux.Scalar](c *call, f *lux.Func[T]) *lux.Func[T] {
	for _, o := range c.options {
		if c.check(o != nil, "an option is nil") {
			c.check(false, "%s does not apply, or is given twice", o.option())
		}
	}
	for _, r := range c.requirements {
		f.Require(r.cond, "filter."+c.name+": "+r.message, r.shown...)
	}
	write := &f.IRStage().Writes[0]
	for _, m := range c.mistakes {
		write.Value = ir.Mistake(write.Value.Type, ir.Caller(), "filter."+c.name+": "+m).With(write.Value)
	}
	return f
}
