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
		case "IHDR", "eXIf", "cICP", "iCCP":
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
// It leaves out gAMA and cHRM, which programs also put on ordinary pictures and on data.
func (c pngChunks) space(channels int) (*colourSpace, error) {
	if code := c["cICP"]; len(code) == 4 {
		if space, err := codedSpace(code[0], code[1], code[3] != 0); err == nil || c["iCCP"] == nil {
			return space, err
		}
	}
	if c["iCCP"] == nil {
		return nil, nil
	}
	profile, err := inflateProfile(c["iCCP"])
	if err != nil {
		return nil, errDamagedProfile
	}
	return profile.space(channels)
}

func inflateProfile(chunk []byte) (iccProfile, error) {
	_, packed, _ := bytes.Cut(chunk, []byte("\x00\x00")) // a name, and the only method
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxProfileBytes+1))
}
