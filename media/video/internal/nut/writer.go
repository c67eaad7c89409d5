package nut

import (
	"encoding/binary"
	"io"
	"math/bits"
	"time"
)

// A builder appends NUT's numbers and strings.
type builder []byte

func (b *builder) unsigned(values ...int64) {
	for _, v := range values {
		for shift := (bits.Len64(uint64(v)) - 1) / 7 * 7; shift > 0; shift -= 7 {
			*b = append(*b, byte(v>>shift)|0x80)
		}
		*b = append(*b, byte(v)&0x7f)
	}
}

func (b *builder) signed(v int64) { b.unsigned(max(2*v-1, -2*v)) }

func (b *builder) text(s string) {
	b.unsigned(int64(len(s)))
	*b = append(*b, s...)
}

// seal appends the checksum of the bytes from start on.
func (b *builder) seal(start int) { *b = binary.BigEndian.AppendUint32(*b, checksum((*b)[start:])) }

func (b *builder) element(code uint64, body builder) {
	body.seal(0)
	start := len(*b)
	*b = binary.BigEndian.AppendUint64(*b, code)
	if b.unsigned(int64(len(body))); len(body) > small {
		b.seal(start)
	}
	*b = append(*b, body...)
}

// A Writer writes key frames, in the form that is meant for pipes. No time may be negative.
type Writer struct {
	out        io.Writer
	head, side builder
}

// NewWriter holds the header back until the first packet.
func NewWriter(out io.Writer, h Header) *Writer {
	w := &Writer{out: out, head: builder(fileID)}
	w.head.element(mainCode, mainHeader(h.Streams))
	for i, s := range h.Streams {
		w.head.element(streamCode, streamHeader(int64(i), s))
	}
	for _, info := range h.Infos {
		w.head.element(infoCode, infoBody(info, int64(len(h.Streams))))
	}
	w.head.element(syncCode, builder{0, 0})
	return w
}

// mainHeader gives each stream a time base, and chapters one more, of a millisecond.
func mainHeader(streams []Stream) (b builder) {
	const version, maxDistance, pipeMode = 4, 1 << 15, 2
	n := int64(len(streams))
	b.unsigned(version, 1, n, maxDistance, n+1)
	for _, s := range streams {
		b.unsigned(s.TimeBase.Num, s.TimeBase.Den)
	}
	b.unsigned(1, 1000)
	b.unsigned(flagCoded, 6, 0, 1, 0, 0, 0, 255) // one run of codes, which leave everything to the frame
	b.unsigned(0, pipeMode)
	return b
}

func streamHeader(id int64, s Stream) (b builder) {
	b.unsigned(id, int64(s.Class))
	b.text(s.FourCC)
	b.unsigned(id, 0, 0, 0, 0) // its time base; stamps are whole, and nothing is reordered
	b.text(string(s.Setup))
	b.unsigned(s.Shape...)
	return b
}

func infoBody(info Info, streams int64) (b builder) {
	b.unsigned(info.Stream)
	b.signed(info.Chapter)
	b.unsigned(int64(info.Start/time.Millisecond)*(streams+1)+streams, int64(info.Length/time.Millisecond), int64(len(info.Tags)))
	for _, tag := range info.Tags {
		b.text(tag[0])
		b.signed(textField)
		b.text(tag[1])
	}
	return b
}

// Write writes a packet, whose Size is that of data.
func (w *Writer) Write(p Packet, data []byte) error {
	flags := int64(flagKey | flagStream | flagPTS | flagSize | flagChecksum)
	if w.side = w.side[:0]; p.SkipStart > 0 || p.SkipEnd > 0 {
		flags |= flagSideData
		w.side.unsigned(2)
		w.side.text("SkipStart")
		w.side.signed(p.SkipStart)
		w.side.text("SkipEnd")
		w.side.signed(p.SkipEnd)
		w.side.unsigned(0)
	}
	start := len(w.head)
	w.head.unsigned(0, flags, int64(p.Stream), p.PTS+1, int64(len(w.side)+len(data)))
	w.head.seal(start)
	w.head = append(w.head, w.side...)
	_, err := w.out.Write(w.head)
	if w.head = w.head[:0]; err == nil {
		_, err = w.out.Write(data)
	}
	return err
}
