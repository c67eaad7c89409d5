package media

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Raw says how to develop a mosaic: subtract Black, divide by White-Black, multiply each colour by
// its Balance and clip to 1, demosaic, then apply Matrix to get linear sRGB.
type Raw struct {
	Camera  string // make and model; empty for a dump
	Pattern Pattern
	// Black and White are the levels of no light and of clipping. A camera's black levels, which may
	// differ from site to site, are subtracted on reading, so that one level describes the result.
	Black, White int
	Balance      [3]float32 // multipliers for red, green and blue as shot; the smallest is 1
	Matrix       [9]float32 // from balanced camera colour to linear sRGB, row by row
}

var identity = [9]float32{0: 1, 4: 1, 8: 1}

// Pattern is a Bayer pattern, given by the position of red in the top-left 2×2 cell. The zero value is RGGB.
type Pattern struct{ RedX, RedY int }

var patternNames = []string{"RGGB", "GRBG", "GBRG", "BGGR"}

// String gives the cell's colours row by row, such as "RGGB".
func (p Pattern) String() string { return patternNames[p.RedY&1*2+p.RedX&1] }

func patternNamed(name string) (p Pattern, ok bool) {
	i := slices.Index(patternNames, name)
	return Pattern{i % 2, i / 2}, i >= 0
}

// upright is the pattern after a mosaic stored as width×height has been turned.
func (p Pattern) upright(o orientation, width, height int) Pattern {
	// Mirroring is its own inverse, and comes before the transposition on the way out.
	x, y := o.size((o &^ transpose).stored(p.RedX, p.RedY, width, height))
	return Pattern{x & 1, y & 1}
}

func newMosaic(p planes[uint16], raw Raw, o orientation) (*File, error) {
	raw.Pattern = raw.Pattern.upright(o, p.width, p.height)
	buf, err := p.upright(o).buffer()
	return &File{Kind: KindRaw, Buffer: buf, Raw: &raw}, err
}

// Dumped describes a headerless file of 16-bit samples.
type Dumped struct {
	Width, Height, Bits int
	Pattern             Pattern
}

// Raw leaves the colours as they are, from no light at 0 to clipping at the largest code.
func (d Dumped) Raw() *Raw {
	return &Raw{Pattern: d.Pattern, White: 1<<d.Bits - 1, Balance: [3]float32{1, 1, 1}, Matrix: identity}
}

var dumpSyntax = regexp.MustCompile(`^(\d{1,9})X(\d{1,9}):(\w+):(\d{1,9})$`)

// ParseDump reads a description in the form of [Options.Dump].
func ParseDump(spec string) (d Dumped, err error) {
	parts := dumpSyntax.FindStringSubmatch(strings.ToUpper(spec))
	if parts == nil {
		return d, fmt.Errorf("a dump is described as WxH:PATTERN:BITS, such as 4056x3040:BGGR:12, not %q", spec)
	}
	pattern, ok := patternNamed(parts[3])
	d = Dumped{atoi(parts[1]), atoi(parts[2]), atoi(parts[4]), pattern}
	switch {
	case !ok:
		return d, fmt.Errorf("%s is not a Bayer pattern; use one of %s", parts[3], strings.Join(patternNames, ", "))
	case d.Bits < 1 || d.Bits > 16:
		return d, fmt.Errorf("a dump has 1 to 16 bits a sample, not %d", d.Bits)
	}
	return d, checkSize(d.Width, d.Height)
}

// atoi reads digits that a pattern has matched, and that are few enough to fit.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// countAbove tells a wrong description of a dump from a few stuck pixels, or a line of a sensor's own data.
func countAbove(samples []uint16, white uint16) (n int) {
	for _, v := range samples {
		if v > white {
			n++
		}
	}
	return n
}

func readDump(file *io.SectionReader, spec string) (*File, error) {
	d, err := ParseDump(spec)
	if err != nil {
		return nil, err
	}
	if want := int64(2 * d.Width * d.Height); file.Size() != want {
		return nil, fmt.Errorf("the dump has the wrong length: %dx%d 16-bit samples need %d bytes, but it has %d",
			d.Width, d.Height, want, file.Size())
	}
	p := newPlanes[uint16](d.Width, d.Height, 1)
	if _, err := io.ReadFull(file, reinterpret[byte](p.pix)); err != nil {
		return nil, err
	}
	if over := countAbove(p.pix, 1<<d.Bits-1); over > len(p.pix)/100 {
		return nil, fmt.Errorf("%d of the dump's %d samples do not fit %d bits; check BITS, and that the samples are little-endian",
			over, len(p.pix), d.Bits)
	}
	return newMosaic(p, *d.Raw(), 0)
}
