package eval

import (
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// Regions is what bounds inference says of a graph. Run holds it to that.
type Regions struct {
	// Funcs gives the region of each Func that is read or written.
	Funcs map[*ir.Func]ir.Box
	// Stages gives the range of each stage's pure variables.
	Stages map[*ir.Stage]ir.Box
	// FromFloats reports whether a coordinate is derived from floats, and so is
	// clamped to its region.
	FromFloats func(*ir.Expr) bool
}

// Run computes g's outputs. The arrays are its inputs, outputs and tables, and env has the
// parameters and shapes. An access outside an inferred region is an error.
func Run(g *ir.Graph, regions Regions, env *Env, arrays map[*ir.Func]Array, host Host) error {
	m := machine{regions: regions, env: env, host: host, values: map[*ir.Func]*Array{}}
	for _, f := range slices.Concat(g.Inputs, g.Tables) {
		m.values[f] = new(arrays[f])
	}
	lastUse := lastUses(g)
	for _, u := range g.Units {
		for _, f := range u.Funcs {
			m.values[f] = new(newArray(f.Type, m.dims(regions.Funcs[f])))
		}
		for _, s := range u.Stages {
			if err := m.stage(s); err != nil {
				return err
			}
		}
		for _, f := range u.Funcs {
			if out, ok := arrays[f]; ok {
				copyRegion(&out, m.values[f])
			}
		}
		for _, f := range lastUse[u] {
			delete(m.values, f)
		}
	}
	return nil
}

// lastUses lists, for each unit, the Funcs that nothing after it reads.
func lastUses(g *ir.Graph) map[*ir.Unit][]*ir.Func {
	last, seen := map[*ir.Unit][]*ir.Func{}, map[*ir.Func]bool{}
	for _, u := range slices.Backward(g.Units) {
		for _, s := range u.Stages {
			for _, call := range s.Reads() {
				if !seen[call.Func] {
					seen[call.Func], last[u] = true, append(last[u], call.Func)
				}
			}
		}
	}
	return last
}

func copyRegion(to, from *Array) {
	eachPoint(to.Dims, func(at []int) bool {
		to.set(to.offset(at), from.get(from.offset(at)))
		return true
	})
}

type machine struct {
	regions Regions
	env     *Env
	host    Host
	values  map[*ir.Func]*Array
	trap    error
}

func (m *machine) dims(box ir.Box) []Dim {
	dims := make([]Dim, len(box))
	for d, span := range box {
		dims[d] = Dim{Min: int(m.env.Int(span.Min)), Extent: int(m.env.Int(span.Extent()))}
	}
	return dims
}

// rowWidth is how many points are evaluated together.
const rowWidth = 256

// A loop is one of a stage's variables, with its values.
type loop struct {
	Dim
	v        *ir.Var
	reversed bool
}

// value is the variable's in the i'th iteration.
func (l loop) value(i int) uint64 {
	if l.reversed {
		i = l.Extent - 1 - i
	}
	return uint64(l.Min + i)
}

// loops lists a stage's, innermost first. The first is a pure variable, or a stand-in.
func (m *machine) loops(s *ir.Stage) (pure, ranged []loop) {
	for d, dim := range m.dims(m.regions.Stages[s]) {
		pure = append(pure, loop{Dim: dim, v: s.Vars[d]})
	}
	if pure == nil {
		pure = []loop{{Dim: Dim{Extent: 1}, v: ir.NewVar("", ir.Index, ir.Pure)}}
	}
	for _, r := range s.Ranges {
		ranged = append(ranged, loop{m.dims(ir.Box{ir.Sized(r.Min, r.Extent)})[0], r.Var, r.Reversed})
	}
	return pure, ranged
}

func (m *machine) stage(s *ir.Stage) error {
	switch {
	case s.Routine != nil:
		return m.extern(s)
	case isFold(s):
		m.fold(s)
	default:
		pure, ranged := m.loops(s)
		m.sweep(s, slices.Concat(pure, ranged), m.writer)
	}
	if m.trap != nil {
		return fmt.Errorf("%s: %w", s.Name, m.trap)
	}
	return nil
}

// sweep evaluates s at every point of the loops, in rows along the first, and
// gives each row to the function that use returns.
func (m *machine) sweep(s *ir.Stage, loops []loop, use func(*ir.Stage, *Program) func(n int)) {
	row := loops[0]
	trips := []Dim{{Extent: (row.Extent + rowWidth - 1) / rowWidth}}
	for _, l := range loops[1:] {
		trips = append(trips, Dim{Extent: l.Extent})
	}
	p := compile(min(rowWidth, max(row.Extent, 1)), m.reader, s.Exprs())
	for _, e := range ir.Find(ir.OpVar, s.Exprs()...) {
		if bits, ok := m.env.Lookup(e.Var); ok {
			p.Fill(e, bits)
		}
	}
	report, write := m.reporter(s, p), use(s, p)
	eachPoint(trips, func(at []int) bool {
		n := min(rowWidth, row.Extent-at[0]*rowWidth)
		for i, first := 0, p.Row(row.v.Expr()); i < n; i++ {
			first[i] = row.value(at[0]*rowWidth + i)
		}
		for d, l := range loops[1:] {
			p.Fill(l.v.Expr(), l.value(at[d+1]))
		}
		p.Run(n)
		report(n)
		write(n)
		return m.trap == nil
	})
}

// writer returns the function that makes a stage's writes for the points in p.
func (m *machine) writer(s *ir.Stage, p *Program) func(n int) {
	var writes []func(n int)
	for _, w := range s.Writes {
		locate, array, values := m.locator(w.Cell(), p.rowsOf(w.Args), p.width), m.values[w.Func], p.Row(w.Value)
		writes = append(writes, func(n int) {
			for i, offset := range locate(n) {
				if s.Where == nil || p.Row(s.Where)[i] != 0 {
					array.set(offset, values[i])
				}
			}
		})
	}
	return func(n int) {
		for _, write := range writes {
			write(n)
		}
	}
}

func (m *machine) reader(call *ir.Expr, coords [][]uint64, out []uint64) func(n int) {
	locate, array := m.locator(call, coords, len(out)), m.values[call.Func]
	return func(n int) {
		for i, offset := range locate(n) {
			out[i] = array.get(offset)
		}
	}
}

// locator returns the function that turns a cell's coordinates into offsets. It
// gives none once an access has left its region.
func (m *machine) locator(cell *ir.Expr, coords [][]uint64, width int) func(n int) []int {
	region, array := m.dims(m.regions.Funcs[cell.Func]), m.values[cell.Func]
	offsets, clamped := make([]int, width), make([]bool, len(region))
	for d, a := range cell.Args {
		clamped[d] = m.regions.FromFloats(a)
	}
	return func(n int) []int {
		clear(offsets)
		for d, dim := range array.Dims {
			lo := max(region[d].Min, dim.Min)
			hi := min(region[d].Min+region[d].Extent, dim.Min+dim.Extent) - 1
			for i, bits := range coords[d][:n] {
				c := int(bits)
				if clamped[d] {
					c = min(max(c, lo), hi)
				}
				if c < lo || c > hi {
					m.trap = fmt.Errorf("%s is accessed at %d in dimension %d, outside its inferred region %d…%d", cell.Func.Name, c, d, lo, hi)
					return nil
				}
				offsets[i] += (c - dim.Min) * dim.Stride
			}
		}
		return offsets[:n]
	}
}
