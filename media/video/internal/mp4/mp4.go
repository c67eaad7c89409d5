// Package mp4 does the little to MP4 and QuickTime files that ffmpeg cannot, or not in every version.
package mp4

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
)

// A box has a header from start to body. Its end may be past the file's.
type box struct {
	kind             string
	start, body, end int64
}

func boxes(file io.ReaderAt, from, to int64) iter.Seq[box] {
	return func(yield func(box) bool) {
		for from+8 <= to {
			var head [16]byte
			if n, _ := file.ReadAt(head[:], from); n < 8 {
				return
			}
			b := box{string(head[4:8]), from, from + 8, from + int64(binary.BigEndian.Uint32(head[:]))}
			if b.end == from+1 {
				b.body, b.end = from+16, from+int64(binary.BigEndian.Uint64(head[8:]))
			}
			if !yield(b) || b.end < b.body {
				return
			}
			from = b.end
		}
	}
}

// NeedsSeeking reports whether head starts a file whose frames come before their index.
func NeedsSeeking(head []byte) bool {
	for b := range boxes(bytes.NewReader(head), 0, int64(len(head))) {
		switch b.kind {
		case "ftyp", "free", "wide", "skip", "uuid":
		default:
			return b.kind == "mdat"
		}
	}
	return false
}

// Trim cuts a fragmented file after its last whole fragment.
func Trim(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var size int64
	for b := range boxes(file, 0, info.Size()) {
		if b.kind == "mdat" && b.end <= info.Size() {
			size = b.end
		}
	}
	return file.Truncate(size)
}

// SetMatrix sets the display matrix of the first track.
func SetMatrix(file *os.File, matrix [9]int32) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Only the width and height come after it.
	at, tail := box{end: info.Size()}, 4*int64(len(matrix)+2)
path:
	for _, kind := range []string{"moov", "trak", "tkhd"} {
		for at = range boxes(file, at.body, at.end) {
			if at.kind == kind && at.end <= info.Size() && at.end-tail >= at.body {
				continue path
			}
		}
		return errors.New("the file has no track header")
	}
	return binary.Write(io.NewOffsetWriter(file, at.end-tail), binary.BigEndian, matrix)
}
