package check

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/gap"
)

// locate finds a shortest run of stages that spoils the outputs when only they are on the target, and
// all others on the evaluator. Judging by the outputs needs no tolerance for each stage, and blames
// none for harmless rounding. Moving whole runs keeps stages fused, as a fault may need them to be.
func (q *inquiry) locate(got []*buffer.Untyped) (stage, detail string, err error) {
	end := len(q.stages) - 1
	last := bisect(-1, end, func(last int) (bool, error) { return q.spoils(0, last) })
	first := bisect(last+1, 0, func(first int) (bool, error) { return q.spoils(first, last) })
	if err := q.ctx.Err(); err != nil {
		return "", "", err
	}
	wants, right := q.outputs, q.right
	if last < end {
		if wants, got, right, err = q.handedOn(first, last); err != nil {
			return "", "", err
		}
	}
	for i, w := range slices.Backward(wants) {
		difference, err := firstDifference(got[i], right[i])
		switch name := q.stages[first].Name(); {
		case err != nil:
			return "", "", err
		case difference == "":
		case q.stages[first] == w.f:
			return name, fmt.Sprintf("%s is the first stage that differs, given the evaluator's operands: %s%s", name, name, difference), nil
		default:
			return name, fmt.Sprintf("%s is the first stage that matters, but only in one pipeline with those up to %s, as when they are fused: %s%s",
				name, q.stages[last].Name(), w.f.Name(), difference), nil
		}
	}
	return "", "", errors.New("the fault comes and goes")
}

// bisect narrows down between a number for which bad is false and one for which it is true, and gives the
// second. It passes over those that cannot be tried, as where a cut loses the bounds of a region.
func bisect(right, wrong int, bad func(int) (bool, error)) int {
	var between []int // from the right end to the wrong one
	for n := min(right, wrong) + 1; n < max(right, wrong); n++ {
		between = append(between, n)
	}
	if right > wrong {
		slices.Reverse(between)
	}
	for len(between) > 0 {
		middle := len(between) / 2
		switch isBad, err := bad(between[middle]); {
		case err != nil:
			between = slices.Delete(between, middle, middle+1)
		case isBad:
			wrong, between = between[middle], between[:middle]
		default:
			between = between[middle+1:]
		}
	}
	return wrong
}

func (q *inquiry) sharing(first, last int) []part {
	return []part{{0, evaluator}, {first, q.Options}, {last + 1, evaluator}}
}

func (q *inquiry) spoils(first, last int) (bool, error) {
	if err := q.ctx.Err(); err != nil {
		return false, err
	}
	defer q.closeSince(len(q.made))
	got, err := q.compute(q.outputs, q.sharing(first, last))
	return err == nil && q.judge(got) != "", err
}

// handedOn gives all that later stages and the user take from a run of stages, in order, by the target and by the evaluator.
func (q *inquiry) handedOn(first, last int) (wants []want, got, right []*buffer.Untyped, err error) {
	stage := func(w want) int { return slices.Index(q.stages, w.f) }
	later := slices.DeleteFunc(slices.Clone(q.outputs), func(w want) bool { return stage(w) <= last })
	c, err := q.cut(later, part{last + 1, evaluator})
	if err != nil {
		return nil, nil, nil, err
	}
	defer c.Close()
	wants = slices.DeleteFunc(slices.Concat(c.operands, q.outputs), func(w want) bool { return stage(w) < first || stage(w) > last })
	slices.SortStableFunc(wants, func(a, b want) int { return stage(a) - stage(b) })
	wants = slices.CompactFunc(wants, func(a, b want) bool { return a.f == b.f })
	if got, err = q.compute(wants, q.sharing(first, last)); err == nil {
		right, err = q.compute(wants, []part{{0, evaluator}})
	}
	return wants, got, right, err
}

// rounding is the share of a stage's largest value that is taken for no difference, if there is a larger one to show.
const rounding = 1e-4

// firstDifference gives the coordinates and both values, in the order of rows, or nothing.
func firstDifference(got, right *buffer.Untyped) (string, error) {
	gotBits, err := gap.Elements(got)
	if err != nil {
		return "", err
	}
	rightBits, err := gap.Elements(right)
	if err != nil {
		return "", err
	}
	t, largest, scale := right.Type(), 0.0, 0.0
	for i, bits := range rightBits {
		largest = max(largest, gap.Between(t, gotBits[i], bits))
		if size := gap.Between(t, bits, 0); t.IsFloat() && !math.IsInf(size, 0) {
			scale = max(scale, size)
		}
	}
	for i, bits := range rightBits {
		if gap.Between(t, gotBits[i], bits) > min(rounding*scale, largest/2) {
			return fmt.Sprintf("%s is %s, and should be %s", pointAt(right, i), t.Format(gotBits[i]), t.Format(bits)), nil
		}
	}
	return "", nil
}
