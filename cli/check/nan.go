package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/gap"
)

// A point is a region of one element.
type point []buffer.Range

// pointAt locates the i'th element of a buffer.
func pointAt(b *buffer.Untyped, i int) (p point) {
	for _, dim := range b.Dims() {
		p, i = append(p, buffer.Range{Min: dim.Min + i%dim.Extent, Extent: 1}), i/dim.Extent
	}
	return p
}

func (p point) String() string {
	var coordinates []string
	for _, r := range p {
		coordinates = append(coordinates, fmt.Sprint(r.Min))
	}
	return "(" + strings.Join(coordinates, ", ") + ")"
}

// firstNaN gives the first point of any of the buffers that holds one. Each holds the values of a want.
func firstNaN(wants []want, values []*buffer.Untyped) (at want, found bool, err error) {
	for n, b := range values {
		if t := b.Type(); t.IsFloat() {
			bits, err := gap.Elements(b)
			if i := slices.IndexFunc(bits, func(v uint64) bool { return math.IsNaN(t.FloatOf(v)) }); i >= 0 && err == nil {
				return want{wants[n].f, pointAt(b, i)}, true, nil
			} else if err != nil {
				return at, false, err
			}
		}
	}
	return at, false, nil
}

// findNaN follows the outputs' first NaN back through what each point reads. So it passes over
// those that do no harm, as on the side of a Select that a neighbouring point does not take.
func (q *inquiry) findNaN() (f Finding, err error) {
	at, found, err := firstNaN(q.outputs, q.right)
	if !found {
		return f, err
	}
	f.Summary = fmt.Sprintf("%s%s is NaN, on the evaluator too", at.f.Name(), point(at.region))
	for found && q.Inputs[at.f] == nil {
		var source want
		if source, found, err = q.nanReadBy(at); found {
			at = source
		}
	}
	if err != nil {
		return f, err
	}
	f.Stage, f.Detail = at.f.Name(), fmt.Sprintf("%s%s first gives it, from operands that are not NaN", at.f.Name(), point(at.region))
	if q.Inputs[at.f] != nil {
		f.Detail = fmt.Sprintf("it comes from the input: %s%s is NaN", at.f.Name(), point(at.region))
	}
	return f, nil
}

func (q *inquiry) nanReadBy(at want) (source want, found bool, err error) {
	defer q.closeSince(len(q.made))
	c, err := q.cut([]want{at}, part{slices.Index(q.stages, at.f), evaluator})
	if err != nil {
		return source, false, err
	}
	defer c.Close()
	values, err := q.compute(c.operands, []part{{0, evaluator}})
	if err != nil {
		return source, false, err
	}
	for _, in := range c.inputs {
		if slices.ContainsFunc(in.region, func(r buffer.Range) bool { return r.Extent == 0 }) {
			continue
		}
		crop, err := q.Inputs[in.f].CropBox(in.region...)
		if err != nil {
			return source, false, err
		}
		q.made, values, c.operands = append(q.made, crop), append(values, crop), append(c.operands, in)
	}
	return firstNaN(c.operands, values)
}
