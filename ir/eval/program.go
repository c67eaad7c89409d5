package eval

import "github.com/lux/lux/ir"

// A Program evaluates a set of expressions over a row of points at a time, which
// pays for the interpreting once a row. One goroutine may use it at a time.
type Program struct {
	width int
	rows  map[*ir.Expr][]uint64
	steps []func(n int)
}

// A reader returns the function that fills out with a call's values at coords.
type reader func(call *ir.Expr, coords [][]uint64, out []uint64) func(n int)

// NewProgram prepares to evaluate expressions that read no memory, at up to
// width points at a time.
func NewProgram(width int, roots ...*ir.Expr) *Program { return compile(width, nil, roots) }

func compile(width int, read reader, roots []*ir.Expr) *Program {
	p := &Program{width: width, rows: map[*ir.Expr][]uint64{}}
	ir.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpReport {
			p.rows[e] = p.Row(e.Args[0])
			return
		}
		out, args := p.Row(e), p.rowsOf(e.Args)
		switch e.Op {
		case ir.OpVar:
		case ir.OpConst:
			p.Fill(e, e.Bits)
		case ir.OpCall:
			p.steps = append(p.steps, read(e, args, out))
		default:
			p.steps = append(p.steps, lanewise(operatorOf(e), args, out))
		}
	}, roots...)
	return p
}

func lanewise(f operator, args [][]uint64, out []uint64) func(int) {
	a, b, c := args[0], args[min(1, len(args)-1)], args[len(args)-1]
	return func(n int) {
		for i := range out[:n] {
			out[i] = f(a[i], b[i], c[i])
		}
	}
}

// Row holds e's value at each point. Set those of variables before Run.
func (p *Program) Row(e *ir.Expr) []uint64 {
	if p.rows[e] == nil {
		p.rows[e] = make([]uint64, p.width)
	}
	return p.rows[e]
}

func (p *Program) rowsOf(list []*ir.Expr) (rows [][]uint64) {
	for _, e := range list {
		rows = append(rows, p.Row(e))
	}
	return rows
}

// Fill gives a variable the same value at every point.
func (p *Program) Fill(e *ir.Expr, bits uint64) {
	row := p.Row(e)
	for i := range row {
		row[i] = bits
	}
}

// Run evaluates the first n points.
func (p *Program) Run(n int) {
	for _, step := range p.steps {
		step(n)
	}
}
