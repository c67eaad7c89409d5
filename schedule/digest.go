package schedule

import "github.com/lux/lux/ir"

// AddTo adds s's directives to the digest of its algorithm.
func (s *Schedule) AddTo(digest *ir.Digest) {
	for _, c := range s.copies {
		digest.Add(c.directive)
		digest.Func(c.source)
		digest.Vars(c.vars...)
		for _, reader := range c.readers {
			digest.Stage(reader)
		}
	}
	for _, st := range s.stages {
		digest.Stage(st.def)
		for _, d := range st.directives {
			digest.Add(d.name, d.number)
			digest.Vars(d.vars...)
			digest.Stage(d.consumer)
			digest.Func(d.source)
			digest.Exprs(d.exprs...)
		}
	}
	for _, c := range s.cases {
		digest.Exprs(c.Cond)
		c.Schedule.AddTo(digest)
	}
}
