package paint

import (
	"image"
	"image/color"
	"image/draw"
	"sort"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Font is a face at one size. It is for one goroutine at a time.
type Font struct {
	font.Face
	glyphs map[glyphKey]glyph
}

// Glyphs are placed to a quarter of a pixel, and each is rasterized once for each quarter.
type glyphKey struct {
	r      rune
	offset fixed.Int26_6
}

type glyph struct {
	mask    *image.Alpha // around a dot at 0, 0
	advance fixed.Int26_6
}

// maxGlyphs bounds the cache.
const maxGlyphs = 4096

// NewFont makes a font of so many pixels from a TrueType file that is known to be good.
func NewFont(file []byte, pixels float64) *Font {
	parsed, err := opentype.Parse(file)
	if err != nil {
		panic(err)
	}
	face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: pixels, DPI: 72}) // never fails
	return &Font{face, map[glyphKey]glyph{}}
}

func (f *Font) glyph(key glyphKey) glyph {
	g, ok := f.glyphs[key]
	if ok {
		return g
	}
	r, mask, at, advance, _ := f.Face.Glyph(fixed.Point26_6{X: key.offset}, key.r)
	if g = (glyph{image.NewAlpha(r), advance}); mask != nil {
		draw.Draw(g.mask, r, mask, at, draw.Src)
	}
	if len(f.glyphs) == maxGlyphs {
		clear(f.glyphs)
	}
	f.glyphs[key] = g
	return g
}

// Glyph is the face's, from the cache.
func (f *Font) Glyph(dot fixed.Point26_6, r rune) (image.Rectangle, image.Image, image.Point, fixed.Int26_6, bool) {
	g := f.glyph(glyphKey{r, dot.X & 48})
	return g.mask.Rect.Add(image.Pt(dot.X.Floor(), dot.Y.Round())), g.mask, g.mask.Rect.Min, g.advance, true
}

// GlyphAdvance is the face's, from the cache.
func (f *Font) GlyphAdvance(r rune) (fixed.Int26_6, bool) {
	return f.glyph(glyphKey{r: r}).advance, true
}

// Width is that of a line of text, in pixels.
func (f *Font) Width(text string) int { return font.MeasureString(f, text).Ceil() }

// fitting is the number of runes that fit in a width, with a suffix.
func (f *Font) fitting(runes []rune, suffix string, width int) int {
	return sort.Search(min(len(runes), max(width, 0)), func(n int) bool { return f.Width(string(runes[:n+1])+suffix) > width })
}

// Wrap breaks text into lines of at most a width, at spaces where it can.
func (f *Font) Wrap(text string, width int) (lines []string) {
	for paragraph := range strings.Lines(text) {
		for rest := []rune(strings.TrimSpace(paragraph)); len(rest) > 0; {
			n := max(f.fitting(rest, "", width), 1)
			line := string(rest[:n])
			if space := strings.LastIndexByte(line, ' '); space > 0 && n < len(rest) && rest[n] != ' ' {
				line = line[:space]
			}
			lines, rest = append(lines, line), []rune(strings.TrimLeft(string(rest)[len(line):], " "))
		}
	}
	return lines
}

// An Align is where a line of text goes in its box.
type Align int

// The alignments.
const (
	Left Align = iota
	Centre
	Right
)

// Text writes one line, midway down a box, with an ellipsis if it is too long. It gives the width used.
func (c Canvas) Text(box image.Rectangle, align Align, f *Font, colour color.Color, text string) int {
	if runes := []rune(text); f.Width(text) > box.Dx() {
		n := f.fitting(runes, "…", box.Dx())
		if n == 0 {
			return 0
		}
		text = string(runes[:n]) + "…"
	}
	width := f.Width(text)
	dot := fixed.P(box.Min.X+(box.Dx()-width)*int(align)/2, (box.Min.Y+box.Max.Y+f.Metrics().CapHeight.Round())/2)
	(&font.Drawer{Dst: c.RGBA, Src: image.NewUniform(colour), Face: f, Dot: dot}).DrawString(text)
	return width
}
