package modeltest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
)

func (s *sequence) shape() (ranges []buffer.Range, mins, extents []int) {
	extents = []int{1 + s.IntN(20), 1 + s.IntN(6)}
	if s.IntN(3) == 0 {
		extents = []int{1 + s.IntN(8), 1 + s.IntN(4), 2 + s.IntN(3)}
	}
	for _, extent := range extents {
		mins = append(mins, s.IntN(3)-1)
		ranges = append(ranges, buffer.Range{Min: mins[len(mins)-1], Extent: extent})
	}
	return ranges, mins, extents
}

func (s *sequence) allocate() {
	ranges, mins, extents := s.shape()
	options := buffer.Options{Mins: mins}
	if s.IntN(12) == 0 { // long enough for padded rows
		extents[0] += 256
		ranges[0].Extent += 256
	}
	if s.IntN(2) == 0 {
		options.Order = s.Perm(len(extents))
	}
	if device := pick(s, s.targets).device; device != nil && s.IntN(3) == 0 {
		options.Device, options.Mapped = device, s.IntN(2) == 0
	}
	b, err := buffer.NewWith[uint8](options, extents...)
	s.expect(err, nil)
	v := s.add(b, b, newModel(ranges, func([]int) *cell { return new(cell) }), b.Ownership().String())
	if s.IntN(4) > 0 {
		s.scribble(v)
	}
}

func (s *sequence) wrap() {
	ranges, _, _ := s.shape()
	dims, stride := make([]buffer.Dim, len(ranges)), 1
	for _, dim := range s.Perm(len(dims)) {
		dims[dim] = buffer.Dim{Min: ranges[dim].Min, Extent: ranges[dim].Extent, Stride: stride}
		stride = stride*dims[dim].Extent + s.IntN(3)
	}
	first := s.IntN(len(s.memory) - stride)
	b, err := buffer.WrapStrided(s.memory, first, dims...)
	s.expect(err, nil)
	s.add(b, b, newModel(ranges, func(coords []int) *cell {
		return s.array[buffer.Loan[uint8]{First: first, Dims: dims}.Index(coords...)]
	}), fmt.Sprint("wrap at ", first))
}

func (s *sequence) derive() {
	v := s.any()
	dim, other := s.IntN(len(v.ranges)), s.IntN(len(v.ranges))
	r := v.ranges[dim]
	skip := s.IntN(r.Extent)
	part := buffer.Range{Min: r.Min + skip, Extent: 1 + s.IntN(r.Extent-skip)}
	finish := func(how string, m model) func(*picture, error) {
		return func(b *picture, err error) {
			if s.expect(err, writeError(v)) {
				s.add(b, v.root, m, fmt.Sprintf("%s of %s in %d", how, v.name, dim))
			}
		}
	}
	switch choice := s.IntN(8); {
	case len(v.ranges) == 3 && choice < 4:
		finish("slice", v.slice(dim, part.Min))(v.buffer.Slice(dim, part.Min))
	case choice == 0:
		finish("embed", v.embed(dim, skip))(v.buffer.Embed(dim, skip))
	case choice == 4:
		finish("flip", v.flip(dim))(v.buffer.Flip(dim))
	case choice == 5:
		finish("transpose", v.transpose(dim, other))(v.buffer.Transpose(dim, other))
	case choice == 6:
		finish("translate", v.translate(dim, 1-skip))(v.buffer.Translate(dim, 1-skip))
	default:
		finish("crop", v.crop(dim, part))(v.buffer.Crop(dim, part.Min, part.Extent))
	}
}

// scribble fills a view with values that differ from each other.
func (s *sequence) scribble(v *view) {
	var values []uint8
	err := v.buffer.FillFunc(func([]int) uint8 {
		values = append(values, s.byte())
		return values[len(values)-1]
	})
	if s.expect(err, writeError(v)) {
		v.store(values)
	}
}

func (s *sequence) fill() {
	v, value := s.any(), s.byte()
	s.logf("fill %s", v.name)
	if value%2 == 0 {
		s.scribble(v)
	} else if s.expect(v.buffer.Fill(value), writeError(v)) {
		v.store(slices.Repeat([]uint8{value}, len(v.cells)))
	}
}

// set sometimes changes enough elements to fragment the record of where they are.
func (s *sequence) set() {
	v := s.any()
	s.logf("set in %s", v.name)
	all := v.coords()
	for range pick(s, []int{1, 1, 2, 40}) {
		coords, value := pick(s, all), s.byte()
		if s.expect(v.buffer.Set(value, coords...), writeError(v)) {
			model{cells: []*cell{v.at(coords)}}.store([]uint8{value})
		}
	}
}

func (s *sequence) copy() {
	dst := s.any()
	src := s.ofRank(len(dst.ranges))
	if src == nil {
		return
	}
	s.logf("copy %s to %s", src.name, dst.name)
	to, from := dst.common(src.model)
	if s.expect(dst.buffer.CopyFrom(src.buffer), readError(from, dst, src)) {
		to.store(from.values())
	}
}

// borrow increments a view, and meanwhile tries to read another.
func (s *sequence) borrow() {
	v, other := s.any(), s.any()
	s.logf("borrow %s and read %s", v.name, other.name)
	s.expect(v.buffer.BorrowWrite(func(loan buffer.Loan[uint8]) error {
		for i, coords := range v.coords() {
			loan.Data[loan.Index(coords...)]++
			v.cells[i].value++
		}
		if !other.closed && v.overlaps(other.model) {
			s.expect(other.buffer.CopyToHost(), buffer.ErrBorrowed)
		} else {
			s.compare(other)
		}
		return nil
	}), readError(v.model, v))
}

func (s *sequence) read() {
	v := s.any()
	s.logf("read %s", v.name)
	coords := pick(s, v.coords())
	if s.IntN(2) == 0 {
		s.compare(v)
		return
	}
	c := v.at(coords)
	got, err := v.buffer.At(coords...)
	if s.expect(err, readError(model{cells: []*cell{c}}, v)) && got != c.value {
		s.failf("%s at %v is %d, want %d", v.name, coords, got, c.value)
	}
}

// A launch is the arguments of a run, and what must come of it.
type launch struct {
	target
	in, out *view
	k       uint8
	refusal error // from Run or Start
	failure error // from Run or Wait
}

func (s *sequence) plan(verb string) (l launch, ok bool) {
	l = launch{target: pick(s, s.targets), in: s.ofRank(2), out: s.ofRank(2), k: s.byte()}
	if l.in == l.out {
		l.out = s.ofRank(2)
	}
	if l.in == nil || l.out == nil {
		return l, false
	}
	s.logf("%s %s to %s on %s", verb, l.in.name, l.out.name, l.name)
	if l.refusal = writeError(l.in, l.out); l.in.overlaps(l.out.model) {
		l.refusal = plan.ErrOverlap
	}
	l.failure = readError(l.in.model)
	return l, true
}

// settle changes the model as a run that was not refused does.
func (l launch) settle(failed bool) {
	if !failed {
		l.out.store(l.out.filter(l.in.model, l.k))
	} else if l.out.root.Ownership() != buffer.Wrapped {
		for _, c := range l.out.cells {
			c.unfinished = true
		}
	}
}

func (s *sequence) run() {
	l, ok := s.plan("run")
	if !ok {
		return
	}
	err := l.run(s.t.Context(), l.in.buffer, l.out.buffer, l.k)
	if l.refusal != nil {
		s.expect(err, l.refusal)
	} else {
		l.settle(!s.expect(err, l.failure))
	}
}

func (s *sequence) start() {
	l, ok := s.plan("start")
	if !ok {
		return
	}
	started, err := l.start(s.t.Context(), l.in.buffer, l.out.buffer, l.k)
	if s.expect(err, l.refusal) {
		s.jobs = append(s.jobs, job{started, l.failure})
		l.settle(l.failure != nil)
	}
}

// cancel races a job with its cancellation. Either may win.
func (s *sequence) cancel() {
	l, ok := s.plan("cancel")
	if !ok {
		return
	}
	ctx, cancel := context.WithCancel(s.t.Context())
	started, err := l.start(ctx, l.in.buffer, l.out.buffer, l.k)
	for range s.IntN(3) {
		runtime.Gosched()
	}
	if cancel(); !s.expect(err, l.refusal) {
		return
	}
	if err = started.Wait(); !errors.Is(err, context.Canceled) {
		l.settle(!s.expect(err, l.failure))
		return
	}
	if l.settle(true); l.out.root.Ownership() == buffer.Wrapped { // it may have been written in part
		values, err := l.out.buffer.Values()
		s.expect(err, nil)
		l.out.store(values)
	}
}

// poke changes wrapped memory behind lux's back.
func (s *sequence) poke() {
	s.logf("poke")
	s.waitForJobs()
	for _, c := range s.any().cells {
		if c.address != nil {
			if *c.address != c.value {
				s.failf("shared memory holds %d, want %d", *c.address, c.value)
			}
			c.value = s.byte()
			*c.address = c.value
		}
	}
}

// share turns a view into an image, which may make its memory wrapped.
func (s *sequence) share() {
	v := s.ofRank(2)
	if v == nil {
		return
	}
	s.logf("image of %s", v.name)
	img, err := buffer.ToGray(v.buffer)
	if !s.expect(err, readError(v.model, v)) {
		return
	}
	shared := v.root.Ownership() == buffer.Wrapped && v.buffer.Stride(0) == 1 && v.buffer.Stride(1) >= v.buffer.Width()
	for i, coords := range v.coords() {
		address := &img.Pix[img.PixOffset(coords[0], coords[1])]
		if *address != v.cells[i].value {
			s.failf("the image at %v is %d, want %d", coords, *address, v.cells[i].value)
		}
		if shared {
			v.cells[i].address = address
		}
	}
}

func (s *sequence) move() {
	v, to := s.any(), pick(s, s.targets)
	if to.device == nil {
		return
	}
	if s.IntN(2) == 0 {
		s.logf("copy %s to %s", v.name, to.name)
		s.expect(v.buffer.CopyToDevice(to.device), readError(v.model, v))
	} else {
		s.logf("free %s on %s", v.name, to.name)
		s.expect(v.buffer.FreeDevice(to.device), writeError(v))
	}
}

func (s *sequence) close() {
	v := pick(s, s.views)
	s.logf("close %s", v.name)
	v.closed = s.expect(v.buffer.Close(), nil)
}

// forget leaves a view to the collector.
func (s *sequence) forget() {
	if i := s.IntN(len(s.views)); len(s.views) > 2 {
		s.logf("forget %s", s.views[i].name)
		s.views = slices.Delete(s.views, i, i+1)
	}
	if s.IntN(32) == 0 {
		runtime.GC()
	}
}
