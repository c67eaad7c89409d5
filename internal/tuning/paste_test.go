package tuning_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// pasted is filled only in the build that TestExplanationsCanBePasted makes.
var pasted = map[string]func(*schedule.Schedule, ...lux.Output) *schedule.Schedule{}

var explained = map[string]func() lux.Output{
	"stencil": func() lux.Output { return stencil(3) },
	"long sum": func() lux.Output {
		r := lux.Range("r", lux.I(0), lux.I(1<<20))
		return lux.Define("total", nil, lux.Sum(in.At(r.ModK(256), r.ModK(31)), r))
	},
	"product": func() lux.Output {
		k := lux.Range("k", lux.I(0), lux.I(256))
		tall := lux.Define("in", lux.Vars{x, y}, in.At(x, y.ModK(34)).MulK(3))
		return lux.Define("out", lux.Vars{x, y}, lux.Sum(in.At(k, y).Mul(tall.At(x, k)), k)).SizedLike(in)
	},
	"awkward names": func() lux.Output {
		a, b := lux.NewVar("outputs"), lux.NewVar("func")
		f := lux.Define("f\n\"%d */ ", lux.Vars{a, b}, in.At(a, b).MulK(2))
		return lux.Define("f\n\"%d */ ", lux.Vars{b, a}, f.At(b, a)).SizedLike(in)
	},
}

func eachExplained(t *testing.T, test func(name string, out lux.Output, opts lux.Options)) {
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		opts := luxtest.Options(t, target)
		opts.Untuned = true
		for name, build := range explained {
			test(name+" on "+target, build(), opts)
		}
	}
}

func TestExplanationsCanBePasted(t *testing.T) {
	if len(pasted) > 0 {
		eachExplained(t, func(name string, out lux.Output, opts lux.Options) { comparePasted(t, name, out, opts) })
		return
	}
	dir, overlay := t.TempDir(), map[string]string{}
	eachExplained(t, func(name string, out lux.Output, opts lux.Options) {
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
		source := buffer.Must(p.Explain(in.Bind(picture(256)))).Source
		if formatted, err := format.Source([]byte(source)); err != nil || string(formatted) != source {
			t.Fatalf("%s is not as gofmt has it (%v):\n%s", name, err, source)
		}
		id := fmt.Sprint("pasted", len(overlay))
		path := filepath.Join(dir, id+".go")
		overlay[id+"_test.go"] = path
		check(t, os.WriteFile(path, fmt.Appendf(nil, pastedFile, name, id, strings.ReplaceAll(source, "completeSchedule", id)), 0o600))
	})
	config := filepath.Join(dir, "overlay.json")
	check(t, os.WriteFile(config, buffer.Must(json.Marshal(map[string]map[string]string{"Replace": overlay})), 0o600))
	out, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", config, "-run", "^"+t.Name()+"$").CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

const pastedFile = `package tuning_test
import ("github.com/lux/lux"; "github.com/lux/lux/schedule")
func init() { pasted[%q] = %s }
%s`

// comparePasted wants the same result as without the schedule, and from the same program.
func comparePasted(t *testing.T, name string, out lux.Output, opts lux.Options) {
	run := func(s *schedule.Schedule) (result []byte, program string) {
		watched := opts
		watched.Schedule, watched.Observe = s, func(pass string, body ir.Stmt) error {
			if pass == lux.LastPass {
				program = ir.Print(body)
			}
			return opts.Observe(pass, body)
		}
		result = results(t, luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, watched), picture(256))
		return result, program
	}
	want, automatic := run(nil)
	got, program := run(pasted[name](schedule.New(), out))
	if !bytes.Equal(got, want) || program != automatic {
		t.Errorf("%s: the results are the same: %v. The automatic program:\n%.1500s\nThe pasted one:\n%.1500s", name, bytes.Equal(got, want), automatic, program)
	}
}
