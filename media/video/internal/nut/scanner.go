package nut

import (
	"bufio"
	"errors"
	"io"
	"math"
	"slices"
)

// ErrDamaged means that the bytes are not NUT, or are past this package's limits.
var ErrDamaged = errors.New("the NUT stream is damaged")

const maxString = 16 << 20

// A scanner reads NUT's numbers and strings. After its first error it gives zeros.
type scanner struct {
	in       *bufio.Reader
	position int64
	err      error
	scratch  []byte
}

func (s *scanner) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) byte() (b byte) {
	if s.err == nil {
		var err error
		b, err = s.in.ReadByte()
		s.position++
		s.fail(err)
	}
	return b
}

// within reads a number that must be from least to most, and gives least if it is not.
func (s *scanner) within(least, most int64) int64 {
	var v int64
	for range 9 {
		b := s.byte()
		if v = v<<7 | int64(b&0x7f); b < 0x80 {
			if least <= v && v <= most {
				return v
			}
			break
		}
	}
	s.fail(ErrDamaged)
	return least
}

func (s *scanner) unsigned() int64 { return s.within(0, math.MaxInt64) }

// skipNumber passes one of any size.
func (s *scanner) skipNumber() {
	for more := true; more; {
		more = s.byte() >= 0x80
	}
}

func (s *scanner) signed() int64 {
	v := s.unsigned()
	if v&1 == 0 {
		return -v / 2
	}
	return v/2 + 1
}

func (s *scanner) fill(data []byte) {
	if s.err == nil {
		n, err := io.ReadFull(s.in, data)
		s.position += int64(n)
		s.fail(err)
	}
}

// bytes reads a string, which lasts until the next one is read.
func (s *scanner) bytes() []byte {
	n := int(s.within(0, maxString))
	s.scratch = slices.Grow(s.scratch[:0], n)[:n]
	s.fill(s.scratch)
	return s.scratch
}

func (s *scanner) skip(n int64) {
	if s.err == nil {
		done, err := s.in.Discard(int(n))
		s.position += int64(done)
		s.fail(err)
	}
}

// value reads what follows a field's name. Its kind is the value itself if that is a whole number.
func (s *scanner) value() (kind int64, text []byte) {
	switch kind = s.signed(); {
	case kind == textField:
		text = s.bytes()
	case kind == -2: // a type's name, and bytes
		s.bytes()
		s.bytes()
	case kind < 0: // a signed number, a time or a fraction
		s.skipNumber()
	}
	return kind, text
}
