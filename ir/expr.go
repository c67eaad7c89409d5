package ir

import (
	"math"
	"slices"
)

// An Expr is an immutable expression node.
type Expr struct {
	Op    Op
	Type  Type
	depth uint16
	Args  []*Expr
	Bits  uint64 // of OpConst, as Type.Wrap leaves them
	Var   *Var   // of OpVar
	Func  *Func  // of OpCall and OpLoad
}

// Const is the constant of type t with the given bits, in every lane.
func Const(t Type, bits uint64) *Expr {
	return Broadcast(&Expr{Op: OpConst, Type: t.Elem(), Bits: t.Wrap(bits)}, int(t.Lanes))
}

// Int is the constant v of any type t.
func Int(t Type, v int64) *Expr {
	if t.IsFloat() {
		return Float(t, float64(v))
	}
	return Const(t, uint64(v))
}

// Float is the constant of floating-point type t that is nearest to v.
func Float(t Type, v float64) *Expr { return Const(t, t.FloatBits(v)) }

// Coord is a constant of type Index.
func Coord[N int | int64](v N) *Expr { return Int(Index, int64(v)) }

// True and False are the boolean constants.
var (
	True  = Int(Bool, 1)
	False = Int(Bool, 0)
)

// Wrap gives the canonical form of a value's bits: signed integers are
// sign-extended and all else is zero-extended. An Index keeps all 64 bits.
func (t Type) Wrap(bits uint64) uint64 {
	spare := 64 - t.Bits
	switch t.Kind {
	case KindIndex:
		return bits
	case KindBool:
		return bits & 1
	case KindInt:
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

// Limits gives the least and greatest value of an integer type. The greatest
// uint64 is reported as the greatest int64.
func (t Type) Limits() (lo, hi int64) {
	switch {
	case t.IsBool():
		return 0, 1
	case t.IsSigned():
		return -1 << (t.Bits - 1), 1<<(t.Bits-1) - 1
	case t.Bits == 64:
		return 0, math.MaxInt64
	}
	return 0, 1<<t.Bits - 1
}

// Scalar is the value in every lane of a broadcast, or else e itself.
func (e *Expr) Scalar() *Expr {
	if e.Op == OpBroadcast {
		return e.Args[0]
	}
	return e
}

// AsInt gives the value of an integer or boolean constant, broadcast or not.
func (e *Expr) AsInt() (int64, bool) {
	c := e.Scalar()
	huge := c.Type == Uint64 && int64(c.Bits) < 0
	return int64(c.Bits), c.Op == OpConst && !c.Type.IsFloat() && !huge
}

// IsInt reports whether e is the integer or boolean constant v.
func (e *Expr) IsInt(v int64) bool {
	c, ok := e.AsInt()
	return ok && c == v
}

// AsFloat gives the value of a floating-point constant, broadcast or not.
func (e *Expr) AsFloat() (float64, bool) {
	c := e.Scalar()
	if c.Op != OpConst || !c.Type.IsFloat() {
		return 0, false
	}
	return c.Type.FloatOf(c.Bits), true
}

// With is e with other operands of the same types; e itself if they are the same.
func (e *Expr) With(args ...*Expr) *Expr {
	if slices.Equal(e.Args, args) {
		return e
	}
	n := *e
	n.Args, n.depth = args, depthAbove(args...)
	return &n
}

// New builds an arithmetic, comparing or selecting node, whose type follows from its operands.
func New(op Op, args ...*Expr) *Expr {
	t := args[len(args)-1].Type
	if op.IsCompare() {
		t = Bool.WithLanes(int(t.Lanes))
	}
	return &Expr{Op: op, Type: t, Args: args, depth: depthAbove(args...)}
}

// Strict is e with its own operation marked as strict, if that is one that rounds.
func Strict(e *Expr) *Expr {
	if !e.Op.Rounds() || !e.Type.IsFloat() {
		return e
	}
	return New(OpStrict, e)
}

// Cast converts each lane of e to the element type of t.
func Cast(t Type, e *Expr) *Expr { return convert(OpCast, t, e) }

// Reinterpret reads the bits of each lane of e as the element type of t.
func Reinterpret(t Type, e *Expr) *Expr { return convert(OpReinterpret, t, e) }

func convert(op Op, t Type, e *Expr) *Expr {
	if t = t.WithLanes(int(e.Type.Lanes)); t == e.Type {
		return e
	}
	return &Expr{Op: op, Type: t, Args: []*Expr{e}, depth: depthAbove(e)}
}

// Call reads f at the given coordinates.
func Call(f *Func, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: f.Type, Args: args, Func: f, depth: depthAbove(args...)}
}

// Load reads values of type t from f's memory.
func Load(t Type, f *Func, index *Expr) *Expr {
	return &Expr{Op: OpLoad, Type: t, Args: []*Expr{index}, Func: f}
}

// Ramp is the vector of lanes values that starts at base and steps by stride.
func Ramp(base, stride *Expr, lanes int) *Expr {
	return &Expr{Op: OpRamp, Type: base.Type.WithLanes(lanes), Args: []*Expr{base, stride}}
}

// Broadcast repeats a scalar. Anything that has that many lanes already is returned as it is.
func Broadcast(e *Expr, lanes int) *Expr {
	if int(e.Type.Lanes) == lanes {
		return e
	}
	return &Expr{Op: OpBroadcast, Type: e.Type.WithLanes(lanes), Args: []*Expr{e}}
}

// Concat joins scalars or vectors of one type.
func Concat(parts ...*Expr) *Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	t := parts[0].Type
	return &Expr{Op: OpConcat, Type: t.WithLanes(int(t.Lanes) * len(parts)), Args: parts}
}

// Shuffle picks the given lanes of v.
func Shuffle(v *Expr, lanes ...int) *Expr {
	args := []*Expr{v}
	for _, lane := range lanes {
		args = append(args, Coord(lane))
	}
	return &Expr{Op: OpShuffle, Type: v.Type.WithLanes(len(lanes)), Args: args}
}

// Reduce combines the lanes of v by op, in any order.
func Reduce(op Op, v *Expr) *Expr {
	return &Expr{Op: OpReduce, Type: v.Type.Elem(), Args: []*Expr{v}, Bits: uint64(op)}
}

// Lookup picks lanes of a table by indices that are known only when it runs, each of which must be in range.
func Lookup(table, indices *Expr) *Expr {
	t := table.Type.WithLanes(int(indices.Type.Lanes))
	return &Expr{Op: OpLookup, Type: t, Args: []*Expr{table, Cast(LookupIndices(table.Type).WithLanes(int(t.Lanes)), indices)}}
}

// LookupIndices is the unsigned type that numbers a table's lanes. It has their size, unless that is too small.
func LookupIndices(table Type) Type {
	if table.Bits == 8 && table.Lanes > 256 {
		return Uint16
	}
	return table.Elem().WithKind(KindUint)
}

// Picks lists the lanes that a shuffle takes.
func (e *Expr) Picks() []int {
	lanes := make([]int, len(e.Args)-1)
	for i, a := range e.Args[1:] {
		lanes[i] = int(a.Bits)
	}
	return lanes
}

// IsDense reports whether e is a vector of consecutive indices.
func (e *Expr) IsDense() bool { return e.Op == OpRamp && e.Args[1].IsInt(1) }

// Mistake is a placeholder of type t that makes compilation fail with message.
func Mistake(t Type, pos Pos, message string) *Expr {
	return &Expr{Op: OpMistake, Type: t, Var: &Var{Name: message, Pos: pos}}
}
