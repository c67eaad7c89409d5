package fuzz

import (
	"fmt"
	"math/rand/v2"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

type coords = []lux.Value[int32]

// A node is a Func of any type. Its values reach others as int64 or int32.
type node struct {
	name    string
	f       lux.Output
	wide    func(at coords) lux.Expr[int64]
	narrow  func(at coords) lux.Expr[int32]
	updates []update
	readers []*node
	is64    bool
}

type update struct {
	step   *lux.Step
	pure   []schedule.Var
	ranges []schedule.Var
	atomic bool
}

// A generator draws one pipeline, and keeps a description of it.
type generator struct {
	*rand.Rand
	vars  lux.Vars
	in    lux.Shaped
	count lux.Param[int32]
	nodes []*node
	log   []string
}

func (g *generator) note(format string, args ...any) {
	g.log = append(g.log, fmt.Sprintf(format, args...))
}

func (g *generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), count: lux.NewParam[int32]("count", 3).Within(0, 5)}
	g.vars = lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}[:pick(g, 2, 2, 3)]
	pick(g, addInput[uint8], addInput[uint16], addInput[int16], addInput[int32])(g)
	for range g.between(1, 4) {
		pick(g, addStage[uint8], addStage[uint8], addStage[int8], addStage[uint16], addStage[uint16], addStage[int16],
			addStage[int32], addStage[uint32], addStage[float32], addStage[float32], addStage[int64])(g)
	}
	return g
}

func newNode[T lux.Number](name string, f *lux.Func[T]) *node {
	return &node{
		name: name, f: f, is64: buffer.TypeOf[T]().Bits == 64,
		wide:   func(at coords) lux.Expr[int64] { return lux.Cast[int64](f.At(at...)) },
		narrow: func(at coords) lux.Expr[int32] { return lux.Cast[int32](f.At(at...)) },
	}
}

func addInput[T lux.Number](g *generator) {
	in := lux.NewInput[T]("in", len(g.vars))
	constant := func(src lux.Source[T]) *lux.Func[T] { return lux.Constant(src, lux.K[T](7)) }
	f := pick(g, lux.RepeatEdge[T], lux.RepeatEdge[T], lux.Wrap[T], lux.Mirror[T], lux.MirrorInterior[T], constant)(in)
	g.note("in: %v, %s", buffer.TypeOf[T](), f.IRStage().Name)
	g.in, g.nodes = in, append(g.nodes, newNode("edge", f))
}

func (g *generator) here() (at coords) {
	for _, v := range g.vars {
		at = append(at, v)
	}
	return at
}

// coordinate is mostly a stencil's offset, and sometimes any other kind.
func (g *generator) coordinate(d int, v lux.Expr[int32], producer *node) lux.Value[int32] {
	k := int32(g.between(-2, 2))
	switch kind := g.IntN(24); {
	case d == 2 && kind < 4:
		return lux.I(k)
	case d == 2:
		return v
	case kind == 0:
		return v.MulK(2).AddK(k)
	case kind == 1:
		return v.AddK(k).DivK(pick[int32](g, 2, 3))
	case kind == 2:
		return g.in.Extent(d).Sub(v)
	case kind == 3:
		return g.vars[1-d].AddK(k)
	case kind == 4:
		return lux.Cast[int32](lux.Cast[float32](v).MulK(0.75))
	case kind == 5:
		return v.Add(lux.ClampK(producer.narrow(g.here()), -2, 3))
	case kind == 6:
		return v.ModK(5)
	case kind == 7:
		return v.Add(g.count)
	case kind == 8:
		return pick(g, v.XorK(1), v.OrK(2), v.AndK(-3), v.Shr(g.count))
	}
	return v.AddK(k)
}

// read takes a value of an earlier node, mostly the last, near the given point.
func read[T lux.Number](g *generator, reader *node, near coords) lux.Expr[T] {
	producer := g.nodes[len(g.nodes)-1]
	if g.IntN(6) == 0 && len(producer.readers) > 0 {
		producer = pick(g, g.nodes...)
	}
	producer.readers = append(producer.readers, reader)
	var at coords
	for d, v := range near {
		at = append(at, g.coordinate(d, lux.I(0).Add(v), producer))
	}
	switch t := buffer.TypeOf[T](); {
	case t.IsFloat():
		// Small whole numbers keep float arithmetic exact in any order.
		return lux.Cast[T](lux.Cast[int8](producer.narrow(at)))
	case t.Bits == 64 && producer.is64:
		return lux.Cast[T](producer.wide(at))
	}
	return lux.Cast[T](producer.narrow(at))
}

func value[T lux.Number](g *generator, n *node, at coords, depth int) lux.Expr[T] {
	if depth == 0 {
		return read[T](g, n, at)
	}
	a, b, k := value[T](g, n, at, depth-1), value[T](g, n, at, g.IntN(depth)), T(g.between(1, 9))
	parity := g.vars[g.IntN(2)].ModK(2).EqK(0)
	choices := []lux.Expr[T]{
		a.Add(b), a.Add(b), a.Sub(b), a.MulK(k).Add(b.MulK(k * 2)), lux.Min(a, b), lux.Max(a, b), lux.AbsDiff(a, b),
		lux.Select(a.Lt(b), a.AddK(k), b), lux.Select(parity, a, b), a.Add(b, lux.Cast[T](pick(g, g.vars...))),
	}
	if !buffer.TypeOf[T]().IsFloat() {
		choices = append(choices, a.Mul(b), a.Add(b).DivK(k), a.Div(b), a.Mod(b), a.Xor(b.ShrK(k)), a.Shl(b.ModK(40).SubK(3)))
	}
	return pick(g, choices...)
}

func addStage[T lux.Number](g *generator) {
	n := &node{name: fmt.Sprint("f", len(g.nodes))}
	var v lux.Expr[T]
	if g.IntN(5) == 0 {
		r := lux.Range("r", lux.I(-1), pick[lux.Value[int32]](g, lux.I(3), g.count))
		at, d := g.here(), g.IntN(2)
		at[d] = r.Add(at[d])
		v = lux.Sum(value[T](g, n, at, 1), r)
	} else {
		v = value[T](g, n, g.here(), g.between(0, 2))
	}
	f := lux.Define(n.name, g.vars, v)
	*n = *newNode(n.name, f)
	g.note("%s: %v = %v", n.name, buffer.TypeOf[T](), v)
	for g.IntN(5) == 0 {
		addUpdate(g, n, f)
	}
	g.nodes = append(g.nodes, n)
}

// addUpdate adds a scan or a scatter along one dimension, perhaps with a second Func.
func addUpdate[T lux.Number](g *generator, n *node, f *lux.Func[T]) {
	d := g.IntN(2)
	r := lux.Range("r", lux.I(int32(g.between(-2, 2))), pick[lux.Value[int32]](g, lux.I(6), g.count, g.in.Extent(d)))
	with := func(c lux.Value[int32]) coords {
		at := g.here()
		at[d] = c
		return at
	}
	source := g.nodes[len(g.nodes)-1]
	source.readers = append(source.readers, n)
	data := source.narrow(with(r))
	fresh, cell := lux.Cast[T](lux.Cast[int8](data)), with(r)
	if g.IntN(3) == 0 {
		cell = with(data.ModK(7))
	}
	var writes []lux.Write
	atomic := buffer.TypeOf[T]().Bits == 32 && !buffer.TypeOf[T]().IsFloat() && g.IntN(3) > 0
	if old := f.At(cell...); atomic {
		writes = append(writes, f.Cell(cell...).Set(pick(g, old.Add(fresh), lux.Min(fresh, old), lux.Max(old, fresh), old.Xor(fresh))))
	} else if g.IntN(3) > 0 {
		writes = append(writes, f.Cell(cell...).Set(f.At(with(r.SubK(1))...).Add(fresh)))
	} else {
		other := lux.Define("other", g.vars, lux.K[T](1))
		writes = []lux.Write{f.Cell(cell...).Add(other.At(with(r)...)), other.Cell(with(r.AddK(1))...).Set(lux.Max(fresh, f.At(cell...)).SubK(1))}
	}
	u := update{step: lux.Update(n.name+"_update", lux.Over{pick(g, r, r.Reversed())}, writes...), ranges: []schedule.Var{r}, atomic: atomic}
	if g.IntN(3) == 0 {
		u.step.Where(data.ModK(3).NeK(0))
	}
	for i, v := range g.vars {
		if i != d {
			u.pure = append(u.pure, v)
		}
	}
	n.updates = append(n.updates, u)
	g.note("  update %v %v", u.step.IRStage().Ranges, u.step.IRStage().Exprs())
}
