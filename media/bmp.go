package media

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/jsummers/gobmp"
)

var bmpCodec = codec{"BMP", decodeBMP}

// bmpPixelsPerByte is the most that runs of 255 give.
const bmpPixelsPerByte = 128

func decodeBMP(file *io.SectionReader) (p picture, err error) {
	config, err := gobmp.DecodeConfig(rewound(file))
	if err != nil {
		return p, err
	}
	if err := checkClaim(file, config.Width, config.Height, bmpPixelsPerByte); err != nil {
		return p, err
	}
	img, err := gobmp.Decode(bufio.NewReader(endless{rewound(file)}))
	if err != nil {
		return p, err
	}
	p.samples = rasterOf(img, false)
	if s := p.samples.(stored[uint8]); s.alpha.channels > 0 && slices.Max(s.alpha.pix) == 0 {
		p.samples = stored[uint8]{colour: s.colour} // many programs declare alpha and never fill it in
	}
	profile, err := bmpProfile(file)
	if profile != nil {
		p.colours = profile
	}
	return p, err
}

// endless makes the end of a file an error. The decoder would take it for the end of the runs.
type endless struct{ io.Reader }

func (r endless) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// bmpProfile is the profile that a header of version 5 may point to, or nil.
func bmpProfile(file *io.SectionReader) (iccProfile, error) {
	const headerAt, version5, spaceAt, profileAt = 14, 124, 56, 112
	header, err := section(file, headerAt, min(version5, file.Size()-headerAt))
	number := func(at int) int64 { return int64(binary.LittleEndian.Uint32(header[at:])) }
	if len(header) < version5 || number(0) != version5 || string(header[spaceAt:][:4]) != "DEBM" {
		return nil, err
	}
	return section(file, headerAt+number(profileAt), number(profileAt+4))
}
