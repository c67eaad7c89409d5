package nut

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

const maxStreams = 256

// A frameCode is what the first byte of a frame stands for.
type frameCode struct{ flags, stream, ptsStep, sizeUnit, size, reserved, elision int64 }

// A clock follows a stream's time stamps, which are coded from the one before.
type clock struct{ last, shift int64 }

// A Reader reads a header, then packets. It trusts the pipe, and checks no checksum.
type Reader struct {
	Header
	scanner
	bases    []TimeBase
	codes    [256]frameCode
	elisions [][]byte
	clocks   []clock
	started  bool
	// The current packet is the bytes of elided, and then those before end.
	elided []byte
	end    int64
}

// NewReader reads the header. It gives [io.EOF] if there are no bytes at all.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{scanner: scanner{in: bufio.NewReader(in)}}
	if _, err := r.in.Peek(1); err != nil {
		return nil, err
	}
	id := make([]byte, len(fileID))
	if r.fill(id); string(id) != fileID {
		r.fail(ErrDamaged)
	}
	if err := r.toFrame(); err != nil {
		return nil, err
	}
	if len(r.Streams) == 0 {
		return nil, ErrDamaged
	}
	r.started = true
	return r, nil
}

// toFrame reads what lies before the next frame.
func (r *Reader) toFrame() error {
	for r.err == nil {
		next, err := r.in.Peek(1)
		if err != nil || next[0] != 'N' {
			return err
		}
		r.element()
	}
	return r.err
}

func (r *Reader) element() {
	var start [8]byte
	r.fill(start[:])
	size := r.within(4, math.MaxInt32)
	if size > small {
		r.skip(4)
	}
	end := r.position + size
	switch code := binary.BigEndian.Uint64(start[:]); {
	case code == mainCode && r.bases == nil:
		r.mainHeader()
	case r.bases == nil:
		r.fail(ErrDamaged)
	case code == syncCode:
		ticks, base := r.stamp()
		for i, s := range r.Streams {
			r.clocks[i].last = base.floorIn(s.TimeBase, ticks)
		}
	case r.started: // headers are repeated
	case code == streamCode:
		r.streamHeader()
	case code == infoCode:
		r.info()
	}
	r.skip(end - r.position)
}

func (r *Reader) mainHeader() {
	if version := r.within(3, 4); version == 4 {
		r.unsigned() // the minor version
	}
	r.within(1, maxStreams)
	r.unsigned() // the distance between start codes
	for range r.within(1, 1<<16) {
		r.bases = append(r.bases, TimeBase{r.within(1, math.MaxInt32), r.within(1, math.MaxInt32)})
	}
	r.frameCodes()
	r.elisions = [][]byte{nil}
	for range r.within(0, 127) {
		r.elisions = append(r.elisions, slices.Clone(r.bytes()))
	}
}

// frameCodes reads runs of codes whose sizes count up. Some fields last from run to run.
func (r *Reader) frameCodes() {
	c := frameCode{sizeUnit: 1}
	for i := 0; i < len(r.codes) && r.err == nil; {
		c.flags, c.size, c.reserved = r.unsigned(), 0, 0
		var count, unused int64
		fields := [...]*int64{&c.ptsStep, &c.sizeUnit, &c.stream, &c.size, &c.reserved, &count, &unused, &c.elision}
		given := r.within(0, int64(len(fields)))
		for _, field := range fields[:given] {
			switch field {
			case &c.ptsStep:
				*field = r.signed()
			case &unused:
				r.skipNumber()
			default:
				*field = r.within(0, math.MaxInt32)
			}
		}
		if given < 6 {
			count = c.sizeUnit - c.size
		}
		for ; count > 0 && i < len(r.codes); i++ {
			if i != 'N' {
				r.codes[i] = c
				c.size++
				count--
			}
		}
	}
}

func (r *Reader) streamHeader() {
	if r.within(0, maxStreams) != int64(len(r.Streams)) {
		r.fail(ErrDamaged)
	}
	s := Stream{Class: Class(r.unsigned()), FourCC: string(r.bytes()), TimeBase: r.bases[r.within(0, int64(len(r.bases)-1))]}
	r.clocks = append(r.clocks, clock{shift: r.within(0, 48)})
	for range 3 { // the distance between time stamps, the decoder's delay, and flags
		r.unsigned()
	}
	s.Setup = slices.Clone(r.bytes())
	for range map[Class]int{Video: 5, Audio: 3}[s.Class] {
		s.Shape = append(s.Shape, r.within(0, math.MaxInt32))
	}
	r.Streams = append(r.Streams, s)
}

// stamp reads a time that names its own base.
func (r *Reader) stamp() (int64, TimeBase) {
	v, n := r.unsigned(), int64(len(r.bases))
	return v / n, r.bases[v%n]
}

func (r *Reader) info() {
	info := Info{Stream: r.unsigned(), Chapter: r.signed()}
	start, base := r.stamp()
	info.Start, info.Length = base.Time(start), base.Time(r.unsigned())
	for n := r.unsigned(); n > 0 && r.err == nil; n-- {
		name := string(r.bytes())
		if kind, text := r.value(); kind == textField {
			info.Tags = append(info.Tags, [2]string{name, string(text)})
		}
	}
	r.Infos = append(r.Infos, info)
}

// Next moves to the next packet. After the last it gives [io.EOF].
func (r *Reader) Next() (p Packet, err error) {
	r.skip(max(r.end-r.position, 0))
	if err := r.toFrame(); err != nil {
		return p, err
	}
	c := r.codes[r.byte()]
	if c.flags&flagCoded != 0 {
		c.flags ^= r.unsigned()
	}
	c.stream = r.optional(c.flags&flagStream, c.stream)
	if c.flags&flagInvalid != 0 || c.stream >= int64(len(r.Streams)) {
		r.fail(ErrDamaged)
		return p, r.err
	}
	p.Stream, p.PTS = int(c.stream), r.pts(c)
	r.extent(c)
	if c.flags&flagSideData != 0 {
		r.sideData(&p)
	}
	if r.end < r.position || r.end-r.position > math.MaxInt32 {
		r.fail(ErrDamaged)
	}
	p.Size = int(r.end-r.position) + len(r.elided)
	return p, r.err
}

// optional reads a field of a frame if its flag is set.
func (r *Reader) optional(flag, otherwise int64) int64 {
	if flag == 0 {
		return otherwise
	}
	return r.within(0, math.MaxUint32)
}

func (r *Reader) pts(c frameCode) int64 {
	t := &r.clocks[c.stream]
	if c.flags&flagPTS == 0 {
		t.last += c.ptsStep
	} else if coded, mask := r.unsigned(), int64(1)<<t.shift-1; coded > mask {
		t.last = coded - mask - 1
	} else { // the nearest with those low bits
		least := t.last - mask/2
		t.last = least + (coded-least)&mask
	}
	return t.last
}

// extent reads the rest of a frame's header, which says where its bytes are.
func (r *Reader) extent(c frameCode) {
	size := c.size + c.sizeUnit*r.optional(c.flags&flagSize, 0)
	if c.flags&flagMatch != 0 {
		r.skipNumber()
	}
	elision := r.optional(c.flags&flagElision, c.elision)
	for n := r.optional(c.flags&flagReserved, c.reserved); n > 0 && r.err == nil; n-- {
		r.unsigned()
	}
	if c.flags&flagChecksum != 0 {
		r.skip(4)
	}
	r.elided = nil
	if elision >= int64(len(r.elisions)) {
		r.fail(ErrDamaged)
	} else if size <= small {
		r.elided = r.elisions[elision]
	}
	r.end = r.position + size - int64(len(r.elided))
}

func (r *Reader) sideData(p *Packet) {
	for range 2 { // side data, then metadata
		for n := r.unsigned(); n > 0 && r.err == nil; n-- {
			switch string(r.bytes()) {
			case "SkipStart":
				p.SkipStart, _ = r.value()
			case "SkipEnd":
				p.SkipEnd, _ = r.value()
			default:
				r.value()
			}
		}
	}
}

// Data reads the packet's bytes into data, which has its size.
func (r *Reader) Data(data []byte) error {
	r.fill(data[copy(data, r.elided):])
	return r.err
}
