package media

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image/png"
	"io"
)

var pngCodec = codec{"PNG", decodePNG}

// maxDeflation is the most bytes that one byte of Deflate stands for.
const maxDeflation = 1032

func decodePNG(file *io.SectionReader) (p picture, err error) {
	config, err := png.DecodeConfig(bufio.NewReader(rewound(file)))
	if err != nil {
		return p, err
	}
	if err := checkClaim(file, config.Width, config.Height, 8*maxDeflation); err != nil {
		return p, err
	}
	chunks, err := readPNGChunks(file)
	if err != nil {
		return p, err
	}
	img, err := png.Decode(bufio.NewReader(rewound(file)))
	if err != nil {
		return p, err
	}
	const colourType, hasColour = 9, 2
	grey := chunks["IHDR"][colourType]&hasColour == 0
	return picture{rasterOf(img, grey), readEXIF(chunks["eXIf"]).orientation, chunks}, nil
}

// pngChunks holds the first of each chunk that says how to show a picture.
type pngChunks map[string][]byte

// readPNGChunks goes past the pixels, since some programs put EXIF data after them.
func readPNGChunks(file *io.SectionReader) (pngChunks, error) {
	const signature, framing = 8, 12
	chunks := pngChunks{}
	for at := int64(signature); ; {
		head, err := section(file, at, 8)
		if err != nil {
			return nil, err
		}
		length, kind := int64(binary.BigEndian.Uint32(head)), string(head[4:])
		switch kind {
		case "IEND":
			return chunks, nil
		case "IHDR", "eXIf", "cICP", "iCCP", "sRGB", "cHRM", "gAMA":
			if chunks[kind] == nil {
				if chunks[kind], err = section(file, at+8, length); err != nil {
					return nil, err
				}
			}
		}
		at += length + framing
	}
}

// space follows the chunk that the specification ranks highest, of those that can be followed.
func (c pngChunks) space(channels int) (*colourSpace, error) {
	if code := c["cICP"]; len(code) == 4 {
		if space, err := codedSpace(code[0], code[1], code[3] != 0); err == nil || c["iCCP"] == nil {
			return space, err
		}
	}
	switch {
	case c["iCCP"] != nil:
		profile, err := inflateProfile(c["iCCP"])
		if err != nil {
			return nil, errDamagedProfile
		}
		return profile.space(channels)
	case c["sRGB"] != nil:
		return nil, nil
	}
	return newColourSpace(c.primaries(), c.curve())
}

func inflateProfile(chunk []byte) (iccProfile, error) {
	_, packed, _ := bytes.Cut(chunk, []byte("\x00\x00")) // a name, and the only method
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxProfileBytes+1))
}

// fractions gives a chunk's numbers, or nil unless it has exactly n.
func (c pngChunks) fractions(kind string, n int) (numbers []float64) {
	for i := 0; i < n && len(c[kind]) == 4*n; i++ {
		numbers = append(numbers, float64(binary.BigEndian.Uint32(c[kind][4*i:]))/100_000)
	}
	return numbers
}

func (c pngChunks) primaries() primaries {
	v := c.fractions("cHRM", 8)
	if v == nil {
		return srgbPrimaries
	}
	return primaries{white: xy{v[0], v[1]}, red: xy{v[2], v[3]}, green: xy{v[4], v[5]}, blue: xy{v[6], v[7]}}
}

func (c pngChunks) curve() curve {
	v := c.fractions("gAMA", 1)
	// Programs write a gamma of about 1/2.2 to mean sRGB, and libpng reads it so.
	if v == nil || v[0] == 0 || v[0]*2.2 > 0.95 && v[0]*2.2 < 1.05 {
		return fromSRGB
	}
	return gamma(1 / v[0])
}
