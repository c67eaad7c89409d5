package plan

import (
	"cmp"
	"slices"
)

// A lane is a set of tasks that run one after another: the device's, the host's,
// or those of a fork.
const (
	hostLane = iota
	deviceLane
	firstFork
)

func (t *Task) lane() int {
	switch {
	case t.onDevice():
		return deviceLane
	case t.Fork > 0:
		return firstFork + t.Fork - 1
	}
	return hostLane
}

// A step is one task, or the pieces of one grid, which run at the same time.
type step struct {
	first, end int // tasks
	lane       int
	load       float64
	// needs lists the earlier steps whose use of a slot conflicts with this one's.
	needs []*step
	// depth is the most changes of lane on any path to the step.
	depth int

	moment int // its place in the order
	// ended gives, for each lane, the moment before which all steps have ended when this one starts.
	ended []int
	// waits lists the needs that do not follow from its place in its lane.
	waits   []*step
	awaited bool
	leg     int
}

// newSteps orders the tasks so that no lane is held up by a step that waits for
// another lane, while it has others that need not.
func newSteps(b *Binding, skipped []bool) (steps []*step) {
	for i, t := range b.Tasks {
		switch last := len(steps) - 1; {
		case skipped[i]:
		case t.Disjoint && last >= 0 && steps[last].end == i && steps[last].load+t.Load <= 1:
			steps[last].end++
			steps[last].load += t.Load
		default:
			steps = append(steps, &step{first: i, end: i + 1, lane: t.lane(), load: t.Load})
		}
	}
	findNeeds(b, steps)
	lanes := firstFork
	for _, s := range steps {
		for _, need := range s.needs {
			if s.depth = max(s.depth, need.depth); need.lane != s.lane {
				s.depth = max(s.depth, need.depth+1)
			}
		}
		lanes = max(lanes, s.lane+1)
	}
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.depth, b.depth) })
	findWaits(steps, lanes)
	return steps
}

func findNeeds(b *Binding, steps []*step) {
	writer, readers := make([]*step, len(b.Slots)), make([][]*step, len(b.Slots))
	for _, s := range steps {
		for _, t := range b.Tasks[s.first:s.end] {
			for _, use := range t.Uses {
				s.needs = append(s.needs, writer[use.Slot])
				if use.Write {
					s.needs = append(s.needs, readers[use.Slot]...)
					writer[use.Slot], readers[use.Slot] = s, nil
				} else {
					readers[use.Slot] = append(readers[use.Slot], s)
				}
			}
		}
		s.needs = slices.DeleteFunc(s.needs, func(need *step) bool { return need == nil || need == s })
	}
}

func findWaits(steps []*step, lanes int) {
	latest := make([]*step, lanes)
	for moment, s := range steps {
		s.moment, s.ended = moment, make([]int, lanes)
		if before := latest[s.lane]; before != nil {
			s.follow(before)
		}
		latest[s.lane] = s
		// A later need may imply the earlier ones.
		slices.SortFunc(s.needs, func(a, b *step) int { return cmp.Compare(b.moment, a.moment) })
		for _, need := range s.needs {
			if !s.follows(need) {
				s.follow(need)
				s.waits, need.awaited = append(s.waits, need), true
			}
		}
	}
}

func (s *step) follows(other *step) bool { return other.moment < s.ended[other.lane] }

func (s *step) follow(other *step) {
	for lane, moment := range other.ended {
		s.ended[lane] = max(s.ended[lane], moment)
	}
	s.ended[other.lane] = max(s.ended[other.lane], other.moment+1)
}

// lastBeside gives, for each step, the last moment of one that may start before it ends.
func lastBeside(steps []*step) []int {
	byLane := map[int][]*step{}
	for _, s := range steps {
		byLane[s.lane] = append(byLane[s.lane], s)
	}
	last := make([]int, len(steps))
	for moment, s := range steps {
		for _, lane := range byLane {
			// Once a step of a lane follows s, all its later ones do.
			n, _ := slices.BinarySearchFunc(lane, s, func(other, s *step) int {
				if other.follows(s) {
					return 1
				}
				return -1
			})
			if n > 0 {
				last[moment] = max(last[moment], lane[n-1].moment)
			}
		}
	}
	return last
}

// A leg is tasks of one lane, with no waiting between them. One on the device is one submission.
type leg struct {
	tasks    []int
	lane     int
	onDevice bool
	load     float64
	waits    []int // for legs of other lanes
	// Slots to copy before and after a leg on the device, if they are staged.
	uploads, downloads []int
}

// planLegs cuts each lane wherever it waits for another, or another for it, and wherever a submission
// would run for too long. A cancelled run stops at the next cut.
func (r *route) planLegs(steps []*step) {
	r.legs, r.lanes = nil, 1
	latest, overlaps := map[int]*step{}, false
	for moment, s := range steps {
		if before := latest[s.lane]; before != nil && !before.awaited && s.waits == nil && r.legs[before.leg].load+s.load <= 1 {
			s.leg = before.leg
		} else {
			s.leg, r.legs = len(r.legs), append(r.legs, leg{lane: s.lane, onDevice: s.lane == deviceLane})
		}
		l := &r.legs[s.leg]
		l.load += s.load
		for task := s.first; task < s.end; task++ {
			l.tasks = append(l.tasks, task)
		}
		for _, need := range s.waits {
			l.waits = append(l.waits, need.leg)
		}
		latest[s.lane], r.lanes = s, len(s.ended)
		overlaps = overlaps || moment > 0 && !s.follows(steps[moment-1])
	}
	if !overlaps {
		r.lanes = 1
		for i := range r.legs {
			r.legs[i].lane = 0
		}
	}
}
