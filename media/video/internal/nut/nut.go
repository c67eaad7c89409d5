// Package nut reads and writes the part of the NUT container that ffmpeg uses on a pipe.
// NUT keeps each stream's own time base, and its packets can be passed on as they come.
package nut

import (
	"math"
	"math/big"
	"math/bits"
	"time"
)

const fileID = "nut/multimedia container\x00"

// Every start code begins with N, which no frame does.
const (
	mainCode   = 0x4e4d7a561f5f04ad
	streamCode = 0x4e5311405bf2f9db
	syncCode   = 0x4e4be4adeeca4569
	infoCode   = 0x4e49ab68b596ba78
)

// The flags of a frame.
const (
	flagKey      = 1
	flagPTS      = 8
	flagStream   = 16
	flagSize     = 32
	flagChecksum = 64
	flagReserved = 128
	flagSideData = 256
	flagElision  = 1024
	flagMatch    = 2048
	flagCoded    = 4096
	flagInvalid  = 8192
)

const (
	// Past this size a header has a second checksum, and a frame leaves out none of its bytes.
	small = 4096
	// The type of a field that holds text.
	textField = -1
)

// A TimeBase is the length of a tick, in seconds. Both numbers are positive and fit 31 bits.
type TimeBase struct{ Num, Den int64 }

// Time is the length of some ticks, to the nearest nanosecond.
func (b TimeBase) Time(ticks int64) time.Duration {
	return time.Duration(rescale(ticks, b.Num*int64(time.Second), b.Den))
}

// Ticks is the nearest number of them to t.
func (b TimeBase) Ticks(t time.Duration) int64 {
	return rescale(int64(t), b.Den, b.Num*int64(time.Second))
}

// rescale is v×num/den, rounded away from zero at a half as in ffmpeg, and saturated.
func rescale(v, num, den int64) int64 {
	sign := v>>63 | 1
	high, low := bits.Mul64(uint64(v*sign), uint64(num))
	low, carry := bits.Add64(low, uint64(den/2), 0)
	if high+carry >= uint64(den) {
		return sign * math.MaxInt64
	}
	quotient, _ := bits.Div64(high+carry, low, uint64(den))
	return sign * int64(min(quotient, math.MaxInt64))
}

// floorIn converts ticks to another base, rounding down.
func (b TimeBase) floorIn(to TimeBase, ticks int64) int64 {
	v := big.NewInt(ticks)
	return v.Div(v.Mul(v, big.NewInt(b.Num*to.Den)), big.NewInt(b.Den*to.Num)).Int64()
}

// A Class is a kind of stream.
type Class int64

// The classes that have a description of their own.
const (
	Video Class = iota
	Audio
)

// A Stream describes a track.
type Stream struct {
	Class    Class
	FourCC   string
	TimeBase TimeBase
	// Setup is what the codec needs before its first packet.
	Setup []byte
	// Shape is the width, height, two terms of the pixel aspect and 0 for video,
	// and the two terms of the sample rate and the channels for audio.
	Shape []int64
}

// An Info holds the tags of the file, a stream or a chapter.
type Info struct {
	// Stream and Chapter count from 1, and are 0 if it is not about one.
	Stream, Chapter int64
	Start, Length   time.Duration
	Tags            [][2]string
}

// A Header is all that comes before the packets.
type Header struct {
	Streams []Stream
	Infos   []Info
}

// A Packet describes the Size bytes that follow it.
type Packet struct {
	Stream int
	PTS    int64
	Size   int
	// SkipStart and SkipEnd count samples of sound that are only padding.
	SkipStart, SkipEnd int64
}

// checksum is CRC-32 with its highest bit first, which hash/crc32 does not offer.
func checksum(data []byte) (crc uint32) {
	for _, b := range data {
		crc ^= uint32(b) << 24
		for range 8 {
			crc = crc<<1 ^ crc>>31*0x04c11db7
		}
	}
	return crc
}
