package ui

import (
	"cmp"
	"math"
	"strconv"

	"github.com/lux/lux"
)

// A Slider sets one parameter. For a boolean it is a switch.
type Slider struct {
	Param lux.ParamInfo
	// Value and Home, to which a reset goes, are as Parse takes them.
	Value, Home string
	low, high   float64
	// warp spreads the values along the track, and unwarp undoes that.
	warp, unwarp func(float64) float64
}

// NewSlider gives nil for a parameter that has no range, or none that a track could span.
func NewSlider(p lux.ParamInfo) *Slider {
	same := func(v float64) float64 { return v }
	s := &Slider{Param: p, Value: p.Default, Home: p.Default, low: number(p.Min), high: number(p.Max), warp: same, unwarp: same}
	if p.Type.IsBool() {
		s.low, s.high = 0, 1
	}
	if p.Len > 0 || s.low >= s.high || math.IsInf(s.high-s.low, 0) {
		return nil
	}
	// An even track would leave the useful values of a wide range within a pixel or two.
	knee := math.Abs(number(p.Default))
	if knee == 0 && s.high-s.low >= 1000 {
		knee = (s.high - s.low) / 256
	}
	switch {
	case !p.Type.IsFloat():
	case s.low > 0 && s.high >= 100*s.low && knee < s.high/4:
		s.warp, s.unwarp = math.Log, math.Exp
	case knee > 0 && s.high-s.low >= 100*knee:
		s.warp = func(v float64) float64 { return math.Asinh(v / knee) }
		s.unwarp = func(v float64) float64 { return math.Sinh(v) * knee }
	}
	return s
}

func number(text string) float64 {
	if text == "true" {
		return 1
	}
	v, _ := strconv.ParseFloat(text, 64) // nothing and false are 0
	return v
}

// place is how far along the track a value is, from 0 to 1.
func (s *Slider) place(value string) float64 {
	v := min(max(number(value), s.low), s.high)
	return (s.warp(v) - s.warp(s.low)) / (s.warp(s.high) - s.warp(s.low))
}

// valueAt is the roundest value at a place, to within a thousandth of the track.
func (s *Slider) valueAt(place float64) string {
	at := func(t float64) float64 { return s.unwarp(s.warp(s.low) + t*(s.warp(s.high)-s.warp(s.low))) }
	digits := -int(math.Floor(math.Log10(at(place+0.001) - at(place))))
	if !s.Param.Type.IsFloat() {
		digits = 0
	}
	unit := math.Pow10(-digits)
	switch v := math.Round(at(place)/unit) * unit; {
	case s.Param.Type.IsBool():
		return strconv.FormatBool(place >= 0.5)
	case place <= 0 || v <= s.low:
		return s.Param.Min
	case place >= 1 || v >= s.high:
		return s.Param.Max
	case v == 0: // and not its negative
		return "0"
	default:
		return strconv.FormatFloat(v, 'f', max(digits, 0), 64)
	}
}

// nudged is the value some steps away, each a hundredth of the track or at least 1 of an integer.
func (s *Slider) nudged(steps int) string {
	step := 0.01
	if !s.Param.Type.IsFloat() {
		step = max(step, 1/(s.high-s.low))
	}
	return s.valueAt(s.place(s.Value) + float64(steps)*step)
}

// label is the value, as short as it can be shown.
func (s *Slider) label() string {
	if !s.Param.Type.IsFloat() {
		return s.Value
	}
	return Number(number(s.Value))
}

// Number writes a float to five digits, without an exponent where that is as short.
func Number(v float64) string {
	text := strconv.FormatFloat(cmp.Or(v, 0), 'g', 5, 64)
	if plain := strconv.FormatFloat(number(text), 'f', -1, 64); len(plain) <= max(len(text), 8) {
		return plain
	}
	return text
}
