package check

import (
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// A part is the stages from first until the next part's, and where they run.
type part struct {
	first int
	on    lux.Options
}

// compute gives the values of some regions, with each stage computed by the part that has it.
func (q *inquiry) compute(wants []want, parts []part) ([]*buffer.Untyped, error) {
	values := make([]*buffer.Untyped, len(wants))
	for n, p := range parts {
		var own []want
		var places []int
		for i, w := range wants {
			if stage := slices.Index(q.stages, w.f); stage >= p.first && (n == len(parts)-1 || stage < parts[n+1].first) {
				own, places = append(own, w), append(places, i)
			}
		}
		if own == nil {
			continue
		}
		results, err := q.run(own, p, parts[:n])
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			values[place] = results[i]
		}
	}
	return values, nil
}

// run computes regions of one part's stages, from what the earlier parts give it.
func (q *inquiry) run(wants []want, p part, earlier []part) (values []*buffer.Untyped, err error) {
	c, err := q.cut(wants, p)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	operands, err := q.compute(c.operands, earlier)
	if err != nil {
		return nil, err
	}
	for i, in := range c.standIns {
		c.args = append(c.args, in.Bind(operands[i]))
	}
	return c.values, c.Run(q.ctx, c.args...)
}

// A cut is a pipeline that reads the stages before its own from inputs.
type cut struct {
	*lux.Pipeline
	// values are the outputs. They are among args, which lacks only the standIns.
	values []*buffer.Untyped
	args   []lux.Arg
	// operands has what is needed of the earlier stages, for each of the standIns, and inputs what is needed of the user's.
	operands, inputs []want
	standIns         []lux.Untyped
}

func (q *inquiry) cut(wants []want, p part) (c cut, err error) {
	prog, standIns := q.Program.Cut(q.stages[:p.first]...)
	prog.Outputs, p.on.Untuned = nil, true
	for _, w := range wants {
		prog.Outputs = append(prog.Outputs, w.f)
	}
	// The program's own schedule is kept unless it needs the stages that come after.
	if c.Pipeline, err = prog.Compile(p.on); err != nil {
		p.on.Schedule = nil
		if c.Pipeline, err = prog.Unscheduled().Compile(p.on); err != nil {
			return c, err
		}
	}
	needs, err := q.bind(&c, wants)
	if err != nil {
		c.Close()
		return c, err
	}
	for _, need := range needs {
		if stage := slices.Index(standIns, need.Untyped()); stage >= 0 {
			c.operands, c.standIns = append(c.operands, want{q.stages[stage], need.Region}), append(c.standIns, need.Untyped())
		} else {
			c.inputs = append(c.inputs, want{need.Untyped(), need.Region})
		}
	}
	return c, nil
}

func (q *inquiry) bind(c *cut, wants []want) (needs lux.Needs, err error) {
	if c.args, err = q.known(c.Pipeline); err != nil {
		return nil, err
	}
	for i, w := range wants {
		var mins, extents []int
		for _, r := range w.region {
			mins, extents = append(mins, r.Min), append(extents, r.Extent)
		}
		values, err := buffer.NewUntyped(w.f.Type(), buffer.Options{Mins: mins}, extents...)
		if err != nil {
			return nil, err
		}
		q.made, c.values, c.args = append(q.made, values), append(c.values, values), append(c.args, c.Outputs()[i].Bind(values))
	}
	return c.Bounds(c.args...)
}
