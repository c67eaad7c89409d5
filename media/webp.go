package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"slices"

	"golang.org/x/image/webp"
)

var webpCodec = codec{"WebP", decodeWebP}

// webpChunks holds the first chunk of each kind.
type webpChunks map[string][]byte

const webpLossy = "VP8 "

// The lengths of the header of the file, of its VP8X chunk, and of the header in a frame of an animation.
const webpHeader, webpExtension, webpFrameHeader = 12, 10, 16

func decodeWebP(file *io.SectionReader) (p picture, err error) {
	data, err := section(file, 0, file.Size())
	if err != nil {
		return p, err
	}
	end := 8 + int(binary.LittleEndian.Uint32(data[4:]))
	chunks, err := splitWebP(data[webpHeader:max(webpHeader, min(end, len(data)))])
	if err != nil {
		return p, err
	}
	decode := chunks.decodeStill
	if chunks["ANMF"] != nil {
		decode = chunks.decodeFirstFrame
	}
	samples, err := decode()
	p = picture{samples: samples, orientation: readEXIF(chunks["EXIF"]).orientation}
	if chunks["ICCP"] != nil {
		p.colours = iccProfile(chunks["ICCP"])
	}
	return p, err
}

func splitWebP(data []byte) (webpChunks, error) {
	chunks := webpChunks{}
	for len(data) >= 8 {
		kind, length := string(data[:4]), int(binary.LittleEndian.Uint32(data[4:]))
		if length > len(data)-8 {
			return nil, io.ErrUnexpectedEOF
		}
		if chunks[kind] == nil {
			chunks[kind] = data[8:][:length]
		}
		data = data[min(8+length+length%2, len(data)):]
	}
	return chunks, nil
}

// join makes a file of the named chunks.
func (c webpChunks) join(kinds ...string) []byte {
	file := []byte("RIFF....WEBP")
	for _, kind := range kinds {
		file = binary.LittleEndian.AppendUint32(append(file, kind...), uint32(len(c[kind])))
		file = append(append(file, c[kind]...), make([]byte, len(c[kind])%2)...)
	}
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	return file
}

// decodeStill gives the decoder a file of the pixels alone, as it knows no frames and trusts the flags of VP8X.
func (c webpChunks) decodeStill() (s stored[uint8], err error) {
	kind := "VP8L"
	if c[kind] == nil {
		kind = webpLossy
	}
	file := c.join(kind)
	config, err := webp.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return s, err
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return s, err
	}
	if c["ALPH"] != nil && kind == webpLossy {
		const hasAlpha = 1 << 4
		extension := slices.Concat([]byte{hasAlpha, 0, 0, 0}, bytes24(config.Width-1), bytes24(config.Height-1))
		file = webpChunks{"VP8X": extension, "ALPH": c["ALPH"], kind: c[kind]}.join("VP8X", "ALPH", kind)
	}
	img, err := webp.Decode(bytes.NewReader(file))
	if err != nil {
		return s, err
	}
	switch lossy := img.(type) {
	case *image.YCbCr:
		expandVideoRange(lossy)
	case *image.NYCbCrA:
		expandVideoRange(&lossy.YCbCr)
	}
	return narrowRaster(img), nil
}

// decodeFirstFrame puts the frame in its place on a transparent canvas.
func (c webpChunks) decodeFirstFrame() (s stored[uint8], err error) {
	frame, extension := c["ANMF"], c["VP8X"]
	if len(frame) < webpFrameHeader || len(extension) < webpExtension {
		return s, io.ErrUnexpectedEOF
	}
	canvas := image.Rect(0, 0, number24(extension[4:])+1, number24(extension[7:])+1)
	if err := checkSize(canvas.Dx(), canvas.Dy()); err != nil {
		return s, err
	}
	chunks, err := splitWebP(frame[webpFrameHeader:])
	if err != nil {
		return s, err
	}
	if s, err = chunks.decodeStill(); err != nil {
		return s, err
	}
	at := image.Pt(2*number24(frame), 2*number24(frame[3:]))
	if !s.colour.bounds().Add(at).In(canvas) {
		return s, errors.New("its first frame is outside its canvas")
	}
	if s.alpha.channels == 0 {
		s.alpha = planes[uint8]{s.colour.width, s.colour.height, 1, bytes.Repeat([]byte{0xff}, len(s.colour.plane(0)))}
	}
	return stored[uint8]{s.colour.window(canvas.Sub(at)), s.alpha.window(canvas.Sub(at))}, nil
}

func number24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func bytes24(n int) []byte { return []byte{byte(n), byte(n >> 8), byte(n >> 16)} }

// expandVideoRange stretches lossy WebP's 16…235 to the 0…255 that image.YCbCr means.
// The decoder does not, which would leave the picture washed out.
func expandVideoRange(img *image.YCbCr) {
	var luma, chroma [256]uint8
	for v := range 256 {
		luma[v] = uint8(max(0, min(math.Round(float64(v-16)*255/219), 255)))
		chroma[v] = uint8(max(0, min(math.Round(float64(v-128)*255/224+128), 255)))
	}
	img.Y, img.Cb, img.Cr = lookUp(img.Y, luma[:]), lookUp(img.Cb, chroma[:]), lookUp(img.Cr, chroma[:])
}
