package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
)

// A Form answers the questions that an entry's Build must settle before there is a program:
// the pixel type, a radius, a method. Each question is a choice, which is listed beside the
// parameters and is given by --set. A bad value is reported once Build returns; till then
// the default stands in for it.
//
// The choices are found by calling Build with no files, so it should make the same ones every time.
type Form struct {
	files    []*media.File
	anyFiles bool // others may follow, of any depth
	settings Settings
	choices  []choice
	numbers  bool
	err      error
}

// A choice is a question that Build asked, with its answer.
type choice struct {
	name, kind, help string
	values           string   // the default and the range, for a reader
	options          []string // of OneOf
	answer           string
}

// Refuse gives the reason why no program can be built. What Build then returns is not used.
func (f *Form) Refuse(err error) { f.err = cmp.Or(f.err, err) }

// Numbers says that the outputs are counts, sums or signed values, which a picture would spoil. In a folder they are .npy files by default.
func (f *Form) Numbers() { f.numbers = true }

// ask records a choice, and gives the value that was set if that is good, or else def.
func ask[T any](f *Form, c choice, def T, parse func(string) (T, error)) T {
	value := def
	if text, set := f.settings[c.name]; set {
		if parsed, err := parse(text); err != nil {
			f.Refuse(fmt.Errorf("cannot set %s to %q: %w", c.name, text, err))
		} else {
			value = parsed
		}
	}
	c.answer = fmt.Sprint(value)
	if !slices.ContainsFunc(f.choices, func(other choice) bool { return other.name == c.name }) {
		f.choices = append(f.choices, c)
	}
	return value
}

// Int is a whole number from least to most.
func (f *Form) Int(name string, def, least, most int, help string) int {
	c := choice{name: name, kind: "int", help: help, values: fmt.Sprintf("default %d, from %d to %d", def, least, most)}
	return ask(f, c, def, func(text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("it is a whole number from %d to %d", least, most)
		}
		return n, nil
	})
}

// Float is a number from least to most.
func (f *Form) Float(name string, def, least, most float64, help string) float64 {
	c := choice{name: name, kind: "float", help: help, values: fmt.Sprintf("default %v, from %v to %v", def, least, most)}
	return ask(f, c, def, func(text string) (float64, error) {
		x, ok := parseFinite(text)
		if !ok || x < least || x > most {
			return 0, fmt.Errorf("it is a number from %v to %v", least, most)
		}
		return x, nil
	})
}

// Floats is a list of one or more numbers, with commas between them.
func (f *Form) Floats(name string, def []float64, help string) []float64 {
	written := namesOf(def, func(x float64) string { return fmt.Sprint(x) })
	c := choice{name: name, kind: "[]float", help: help, values: "default " + strings.Join(written, ",")}
	return ask(f, c, def, func(text string) (list []float64, err error) {
		for field := range strings.SplitSeq(text, ",") {
			x, ok := parseFinite(field)
			if !ok {
				return nil, errors.New("it is a list of numbers, with commas between them")
			}
			list = append(list, x)
		}
		return list, nil
	})
}

func parseFinite(text string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Size is a width and a height, written WxH. Both are 0 if it was not set; help should say what that means.
func (f *Form) Size(name, help string) (width, height int) {
	size := ask(f, choice{name: name, kind: "WxH", help: help, values: "no default"}, bench.Size{}, func(text string) (s bench.Size, err error) {
		err = s.UnmarshalText([]byte(text))
		return s, err
	})
	return size.Width, size.Height
}

// OneOf is one of some words, of which the first is the default.
func (f *Form) OneOf(name, help string, def string, others ...string) string {
	options := append([]string{def}, others...)
	values := "default " + def + "; or " + strings.Join(others, ", ")
	return f.oneOf(choice{name: name, kind: "word", help: help, values: values, options: options}, def)
}

func (f *Form) oneOf(c choice, def string) string {
	return ask(f, c, def, func(text string) (string, error) {
		if !slices.Contains(c.options, text) {
			return "", fmt.Errorf("choose from %s", strings.Join(c.options, ", "))
		}
		return text, nil
	})
}

// Rank is the choice "rank": 2 for grey (x, y), or 3 for colour (x, y, c). It defaults to
// the first input file's, or to 3 if there is none or one is RGBA. Pictures are converted to fit.
func (f *Form) Rank() int {
	def := "3"
	if len(f.files) > 0 && f.files[0].Buffer.Rank() == 2 && !slices.ContainsFunc(f.files, isRGBA) {
		def = "2"
	}
	c := choice{name: "rank", kind: "word", help: "grey or colour", values: "2 or 3; default the input's", options: []string{"2", "3"}}
	if f.oneOf(c, def) == "2" {
		return 2
	}
	return 3
}

// Alpha is the choice "alpha": whether a fourth channel of the inputs is straight alpha.
// By default only a picture's is, which an entry gets by [Entry.Alpha].
func (f *Form) Alpha() bool {
	def := "no"
	if slices.ContainsFunc(f.files, isRGBA) {
		def = "yes"
	}
	c := choice{name: "alpha", kind: "word", help: "whether a fourth channel is alpha", values: "no or yes; default the input's", options: []string{"no", "yes"}}
	return f.oneOf(c, def) == "yes"
}

func isRGBA(file *media.File) bool {
	return file.Kind == media.KindPicture && slices.Equal(file.Buffer.Extents()[2:], []int{4})
}

// ByType is a Build that has the choice "type", and calls the instance of a generic function for it:
//
//	Build: cli.ByType(median[uint8], median[uint16], median[float32])
//
// The default is the first input file's type, or with no file uint8; in a stream or a window, which
// may be given any depth, it is the widest. A nil instance is not offered, and the next wider one takes its files.
// Pictures are converted to fit.
func ByType(forUint8, forUint16, forFloat32 func(*Form) lux.Program) func(*Form) lux.Program {
	return func(f *Form) lux.Program {
		builds := map[string]func(*Form) lux.Program{"uint8": forUint8, "uint16": forUint16, "float32": forFloat32}
		c := choice{name: "type", kind: "word", help: "the type of the pixels"}
		def, wide := "", len(f.files) == 0 && !f.anyFiles
		for _, name := range []string{"uint8", "uint16", "float32"} {
			wide = wide || !f.anyFiles && f.files[0].Buffer.Type().String() == name
			if builds[name] == nil {
				continue
			}
			if c.options = append(c.options, name); wide {
				def = cmp.Or(def, name)
			}
		}
		c.values = strings.Join(c.options, ", ") + "; default the input's"
		return builds[f.oneOf(c, cmp.Or(def, c.options[len(c.options)-1]))](f)
	}
}
