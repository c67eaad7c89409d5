package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// maxProfileBytes is about what a JPEG file can hold. Printers' profiles have a few megabytes.
const maxProfileBytes = 16 << 20

var errDamagedProfile = errors.New("its colour profile is damaged, or of a kind that is not supported")

// An iccProfile is the bytes of one.
type iccProfile []byte

func (data iccProfile) space(channels int) (space *colourSpace, err error) {
	if len(data) > maxProfileBytes {
		return nil, fmt.Errorf("its colour profile is over the limit of %d MiB", maxProfileBytes>>20)
	}
	if !data.holdsItsTables() {
		return nil, errDamagedProfile
	}
	inputs := map[string]int{"GRAY": 1, "RGB": 3, "CMYK": 4}[string(bytes.TrimSpace(data[16:20]))]
	if inputs == 0 || (inputs == 4) != (channels == 4) {
		return nil, nil // it was left behind when a program converted the pixels
	}
	defer func() {
		if recover() != nil { // the library indexes past the end of a damaged tag
			space, err = nil, errDamagedProfile
		}
	}()
	profile, err := icc.DecodeProfile(bytes.NewReader(data))
	if err != nil {
		return nil, errDamagedProfile
	}
	const blackPoint, clamp, mapGamut, optimize = true, false, false, true
	convert, err := profile.CreateTransformerToSRGB(icc.RelativeColorimetricRenderingIntent, blackPoint, inputs, clamp, mapGamut, optimize)
	if err != nil {
		return nil, errDamagedProfile
	}
	byTable := slices.ContainsFunc([]icc.Signature{icc.AToB0TagSignature, icc.AToB1TagSignature}, profile.TagTable.Has)
	return &colourSpace{inputs: inputs, additive: !byTable, light: func(v []float64) [3]float64 {
		if inputs == 4 {
			convert.TransformGeneral(v[4:8], v[:4])
		} else {
			v[4], v[5], v[6] = convert.Transform(v[0], v[1], v[2])
		}
		return [3]float64{fromSRGB(v[4]), fromSRGB(v[5]), fromSRGB(v[6])}
	}}, nil
}

// holdsItsTables checks the lengths that the library would allocate unseen.
func (data iccProfile) holdsItsTables() bool {
	const header, entry, maxTags = 132, 12, 100 // as in Little CMS
	if len(data) < header {
		return false
	}
	tags := number32(data[header-4:])
	if tags > maxTags || header+entry*tags > len(data) {
		return false
	}
	for tag := range slices.Chunk(data[header:][:entry*tags], entry) {
		if at, length := number32(tag[4:]), number32(tag[8:]); at+length > len(data) || !holdsItsCurves(data[at:][:length]) {
			return false
		}
	}
	return true
}

// holdsItsCurves checks a tag that is a curve, or a table with curves inside it.
func holdsItsCurves(tag []byte) bool {
	found := bytes.HasPrefix(tag, []byte("curv")) || bytes.HasPrefix(tag, []byte("mAB ")) || bytes.HasPrefix(tag, []byte("mBA "))
	for found {
		if _, tag, found = bytes.Cut(tag, []byte("curv")); len(tag) >= 8 && 2*number32(tag[4:]) > len(tag) {
			return false
		}
	}
	return true
}

func number32(b []byte) int { return int(binary.BigEndian.Uint32(b)) }
