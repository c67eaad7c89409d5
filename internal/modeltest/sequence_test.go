package modeltest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

var (
	sequences = flag.Int("sequences", 250, "the number of random sequences")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first sequence")
)

const operations = 24

func TestRandomSequences(t *testing.T) {
	targets := allTargets(t)
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	for i := range uint64(*sequences) {
		seed := *firstSeed + i
		s := &sequence{t: t, Rand: rand.New(rand.NewPCG(seed, 0)), log: []string{fmt.Sprint("seed ", seed)}}
		// Most buffers meet few targets, so that they also get to stay on one.
		for range 1 + s.IntN(3) {
			s.targets = append(s.targets, pick(s, targets))
		}
		s.play()
	}
	for _, target := range targets {
		var runs, hostStages int64
		for _, p := range target.pipelines {
			runs, hostStages = runs+p.Stats().Runs, hostStages+p.Stats().HostStages
		}
		t.Logf("%s: %d runs, %d stages on the host", target.name, runs, hostStages)
		if *sequences >= 100 && runs == 0 || target.device != nil && hostStages > 0 {
			t.Errorf("%s was not tested", target.name)
		}
	}
}

// A sequence is one random history, of real buffers and of their models.
type sequence struct {
	*rand.Rand
	t       *testing.T
	log     []string
	targets []target
	views   []*view
	array   []*cell // the Go memory that wraps share
	memory  []uint8
	jobs    []job
}

// A view is a buffer with its model.
type view struct {
	model
	buffer *picture
	root   *picture
	name   string
	closed bool
}

// A job is a run that was started, and the error that it must give.
type job struct {
	*lux.Job
	want error
}

func pick[T any](s *sequence, from []T) T { return from[s.IntN(len(from))] }

func (s *sequence) byte() uint8 { return uint8(s.Uint32()) }

func (s *sequence) play() {
	s.memory = make([]uint8, 300)
	for i := range s.memory {
		s.memory[i] = s.byte()
		s.array = append(s.array, &cell{value: s.memory[i], address: &s.memory[i]})
	}
	s.allocate()
	s.allocate()
	choices := []func(){
		s.allocate, s.wrap, s.derive, s.derive, s.derive, s.derive, s.fill, s.set, s.copy, s.copy, s.borrow, s.read, s.read,
		s.run, s.run, s.run, s.start, s.start, s.cancel, s.poke, s.share, s.move, s.close, s.forget,
	}
	for range operations {
		pick(s, choices)()
	}
	for _, v := range s.views {
		s.compare(v)
	}
	s.waitForJobs()
	for i, c := range s.array {
		if s.memory[i] != c.value {
			s.failf("wrapped byte %d is %d, want %d", i, s.memory[i], c.value)
		}
	}
}

func (s *sequence) logf(format string, args ...any) {
	s.log = append(s.log, fmt.Sprintf(format, args...))
}

func (s *sequence) failf(format string, args ...any) {
	s.t.Fatalf("%s\n%s", strings.Join(s.log, "\n"), fmt.Sprintf(format, args...))
}

// expect checks the cause of an error, and reports whether there was none.
func (s *sequence) expect(got, want error) bool {
	if !errors.Is(got, want) {
		s.failf("got the error %v, want %v", got, want)
	}
	return got == nil
}

func (s *sequence) add(b *picture, root *picture, m model, how string) *view {
	v := &view{model: m, buffer: b, root: root, name: fmt.Sprint("b", len(s.log))}
	s.logf("%s = %s: %v", v.name, how, b.Dims())
	s.views = append(s.views, v)
	return v
}

// any picks a view, now and then a closed one.
func (s *sequence) any() *view {
	v := pick(s, s.views)
	if v.closed {
		return pick(s, s.views)
	}
	return v
}

// ofRank picks a view of the given rank, or gives nil.
func (s *sequence) ofRank(rank int) *view {
	for range 8 {
		if v := s.any(); len(v.ranges) == rank {
			return v
		}
	}
	return nil
}

// writeError is what writing through some views must give.
func writeError(views ...*view) error {
	if slices.ContainsFunc(views, func(v *view) bool { return v.closed }) {
		return buffer.ErrClosed
	}
	return nil
}

// readError is what reading some cells through some views must give.
func readError(m model, views ...*view) error {
	if err := writeError(views...); err != nil || !m.unfinished() {
		return err
	}
	return buffer.ErrUnfinished
}

func (s *sequence) compare(v *view) {
	got, err := v.buffer.Values()
	if s.expect(err, readError(v.model, v)) && !slices.Equal(got, v.values()) {
		s.failf("%s is\n%v, want\n%v", v.name, got, v.values())
	}
}

func (s *sequence) waitForJobs() {
	for _, j := range s.jobs {
		s.expect(j.Wait(), j.want)
	}
	s.jobs = nil
}
