package ir

// The limits on an algorithm. They keep the compiler's recursion within its stack, and its time within minutes.
const (
	// MaxDepth is the longest chain of operations, each an operand of the next, in one expression.
	MaxDepth = 1 << 14
	// MaxStages counts definitions, updates and reductions.
	MaxStages = 1 << 12
	// MaxOperations counts the distinct nodes of all of them.
	MaxOperations = 1 << 18
	// MaxLoops counts the Vars and Ranges of one stage.
	MaxLoops = 64
)

// Depth is the longest chain of operands below e, or some number past MaxDepth. Only the nodes
// that an algorithm can have are counted.
func (e *Expr) Depth() int { return int(e.depth) }

func depthAbove(args ...*Expr) (depth uint16) {
	for _, a := range args {
		depth = max(depth, min(a.depth, MaxDepth)+1)
	}
	return depth
}

// A census counts what some Funcs depend on. It does not recurse, and stops at the first limit.
type census struct {
	funcs   []*Func // yet to be counted
	listed  map[*Func]bool
	stages  map[*Stage]bool
	counted map[*Expr]bool
}

func checkLimits(replacements []Replacement, outputs []*Func) error {
	c := census{listed: map[*Func]bool{}, stages: map[*Stage]bool{}, counted: map[*Expr]bool{}}
	for _, f := range outputs {
		c.list(f)
	}
	for _, r := range replacements {
		c.list(r.New)
	}
	for len(c.funcs) > 0 {
		f := c.funcs[0]
		c.funcs = c.funcs[1:]
		for _, s := range f.Stages {
			if err := c.count(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *census) list(f *Func) {
	if f != nil && !c.listed[f] {
		c.funcs, c.listed[f] = append(c.funcs, f), true
	}
}

func (c *census) count(s *Stage) error {
	if c.stages[s] = true; len(c.stages) > MaxStages {
		return Errorf(s.Pos, "%s: the pipeline has over %d stages; repeat steps with a Range, or run a shorter pipeline several times", s.Name, MaxStages)
	}
	if loops := len(s.Vars) + len(s.Ranges); loops > MaxLoops {
		return Errorf(s.Pos, "%s has %d Vars and Ranges, but a stage has at most %d; merge some of them", s.Name, loops, MaxLoops)
	}
	for _, w := range s.Writes {
		c.list(w.Func)
	}
	for pending := s.Exprs(); len(pending) > 0; {
		e := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; c.counted[e] {
			continue
		}
		if c.counted[e] = true; len(c.counted) > MaxOperations {
			return Errorf(s.Pos, "%s: the pipeline has over %d operations; loop with Sum or an Update, and keep constants in a Table", s.Name, MaxOperations)
		}
		c.list(e.Func)
		pending = append(pending, e.Args...)
	}
	return nil
}
