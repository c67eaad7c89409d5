package schedule

import (
	"slices"

	"github.com/lux/lux/ir"
)

// Untouched lists the units of g that s leaves wholly to the compiler: it does not name them,
// and they are not read, directly or through inlined Funcs, in loops of its own.
func (s *Schedule) Untouched(g *ir.Graph) []*ir.Unit {
	sources, hosts, inLoops := s.sources(), map[*ir.Stage]bool{}, map[*ir.Unit]bool{}
	for _, c := range s.copies {
		for _, reader := range c.readers {
			hosts[reader] = true
		}
	}
	for _, st := range s.stages {
		for _, d := range st.directives {
			hosts[d.consumer] = true
			hosts[st.def] = hosts[st.def] || d.verb != inline && d.verb != computeRoot
		}
	}
	var open []*ir.Unit
	for _, u := range slices.Backward(g.Units) {
		directed := slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool { return hosts[st.Source] }) ||
			slices.ContainsFunc(u.Funcs, func(f *ir.Func) bool { return sources[f] })
		if !directed && !inLoops[u] && !s.Mentions(u) {
			open = append(open, u)
		} else if directed || inLoops[u] && s.Inlines(g, u) {
			for _, stage := range u.Stages {
				for _, p := range g.Producers(stage) {
					inLoops[p] = true
				}
			}
		}
	}
	return open
}
