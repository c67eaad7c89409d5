package schedule

import (
	"errors"
	"fmt"

	"github.com/lux/lux/ir"
)

// Atomic lets an update's ranges be reordered and run in parallel, by making each
// write indivisible. Every write must combine its cell with a value by Add, Sub, Mul,
// Min, Max, And, Or or Xor, and nothing else may read the Funcs written.
//
// If the cells are few, each workgroup or core first combines into a copy of its own.
func (st *Stage) Atomic() *Stage { return st.add("Atomic", directive{verb: atomic}) }

// CheckAtomic says why a stage cannot be made Atomic, if it cannot.
func CheckAtomic(s *ir.Stage) error {
	f, err := FoldOf(s)
	if err != nil {
		return err
	}
	if f.Ops == nil {
		return errors.New("it keeps the first least or greatest value by a test, which no one write can do; use RFactor, or Min or Max")
	}
	for _, w := range s.Writes {
		if t := w.Func.Type; t.IsHalf() {
			return fmt.Errorf("%s holds %v, which cannot be updated atomically; use float32", w.Func.Name, t)
		}
	}
	return nil
}

// makeAtomic frees the loops over ranges from their order.
func (n *Nest) makeAtomic() error {
	if err := CheckAtomic(n.stage); err != nil {
		return err
	}
	for _, d := range n.ranged {
		d.Ranged = false
	}
	n.Atomic, n.ranged = true, nil
	return nil
}
