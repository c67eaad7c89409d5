package bounds

import "github.com/lux/lux/ir"

// Sources gives, for each pair of calls in an extern stage's OpExtern, the region
// that the whole stage needs.
func (r *Regions) Sources(s *ir.Stage) (boxes []ir.Box) {
	scope := r.a.Scope(Domain(s, r.Stages[s]))
	for operands := s.Writes[0].Value.Args; len(operands) > 0 && operands[0].Op == ir.OpCall; operands = operands[2:] {
		box := make(ir.Box, len(operands[0].Args))
		for d := range box {
			box[d] = r.a.s.Interval(Union(scope.Of(operands[0].Args[d]), scope.Of(operands[1].Args[d])))
		}
		boxes = append(boxes, box)
	}
	return boxes
}
