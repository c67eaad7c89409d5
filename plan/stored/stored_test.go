package stored_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/stored"
	"github.com/lux/lux/samples/locallaplacian"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
	"github.com/lux/lux/spirv"
)

var update = flag.Bool("update", false, "rewrite the layout in testdata")

var gpu = &plan.Capabilities{
	Class: plan.Discrete, SubgroupSize: 32, MaxThreads: 256, MaxGroups: 65535, MaxSharedBytes: 16 << 10, MaxStorageBuffers: 16, MaxBindingBytes: 128 << 20,
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shapesOf gives each buffer the same extents.
func shapesOf(buffers []*ir.Func, extents ...int) (shapes []plan.Shape) {
	for _, f := range buffers {
		dims, stride := []buffer.Dim{}, 1
		for _, extent := range extents {
			dims, stride = append(dims, buffer.Dim{Extent: extent, Stride: stride}), stride*extent
		}
		shapes = append(shapes, plan.ShapeFor(f.Type, dims))
	}
	return shapes
}

// compile gives a plan for any size. Its host kernels have their names for code.
func compile(out lux.Output, device *plan.Capabilities, extents ...int) (*plan.Plan, *stored.Plan) {
	g := bounds.Normalize(must(ir.NewGraph(out.IRStage().Writes[0].Func)))
	buffers := slices.Concat(g.Inputs, g.Outputs)
	signature := plan.Specialize(buffers, shapesOf(buffers, extents...), nil, device != nil, true)
	known := signature.Known()
	r := must(auto.Complete(g, schedule.New(), auto.Target{Machine: schedule.Machine{GPU: device != nil, Cores: 4, VectorBytes: 16}, Known: known}))
	p := &plan.Plan{Buffers: buffers, Params: g.Params, Device: device, Body: must(lower.Lower(lower.Config{Graph: r.Graph, Schedule: r.Schedule, Known: known, Device: device}))}
	p.Compile = func(k *ir.Kernel) (*plan.Code, error) {
		if k.Device {
			return spirv.Emit(k, *device), nil
		}
		return &plan.Code{Name: k.Name, Object: []byte(k.Name)}, nil
	}
	return p, must(stored.Of(p, signature))
}

func smooth() lux.Output {
	x, y, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewInput[float32]("in", 2)
	edge := lux.RepeatEdge(in)
	rows := lux.Define("rows", lux.Vars{x, y}, lux.Print(edge.At(x.SubK(1), y).Add(edge.At(x.AddK(1), y)), "row", y))
	return lux.Define("out", lux.Vars{x, y}, rows.At(x, y).Add(rows.At(x, y.AddK(1))).Mul(lux.NewParam[float32]("gain", 1)))
}

func reload(s *stored.Plan) (*stored.Plan, *plan.Plan) {
	s = must(stored.Decode[stored.Plan](must(stored.Encode(s, stored.Options{}))))
	return s, must(s.Load(func(int, stored.Kernel) (plan.HostFunc, error) { return nil, nil }))
}

func TestALoadedPlanBindsAlike(t *testing.T) {
	for _, device := range []*plan.Capabilities{nil, gpu} {
		original, s := compile(smooth(), device, 64, 64)
		s, loaded := reload(s)
		for _, width := range []int{4, 1000} {
			shapes := shapesOf(loaded.Buffers, width, 77)
			want, got := must(original.Bind(shapes, []uint64{5})), must(loaded.Bind(shapes, []uint64{5}))
			wantArgs, gotArgs := make([]byte, want.ArgBytes), make([]byte, got.ArgBytes)
			want.WriteArgs(wantArgs, []uint64{7})
			got.WriteArgs(gotArgs, []uint64{7})
			diff := cmp.Diff(want, got, cmpopts.IgnoreFields(plan.Binding{}, "WriteArgs"), cmpopts.IgnoreFields(plan.Code{}, "Routine"))
			if diff != "" || !bytes.Equal(wantArgs, gotArgs) || !s.Signature.Accepts(shapes) {
				t.Errorf("device %v, width %d: the bindings differ:\n%s", device != nil, width, diff)
			}
		}
	}
}

func TestOnlyStoredVersionsBind(t *testing.T) {
	original, s := compile(smooth(), gpu, 64, 64)
	huge := shapesOf(original.Buffers, 8192, 8192)
	_, loaded := reload(s)
	_, err := loaded.Bind(huge, []uint64{0})
	if _, ofSize := errors.AsType[plan.SizeError](err); !ofSize || !errors.Is(err, stored.ErrNoCode) {
		t.Errorf("a version that was not stored gives %v", err)
	}
	must(original.Bind(huge, []uint64{0}))
	_, loaded = reload(must(stored.Of(original, s.Signature)))
	if _, err := loaded.Bind(huge, []uint64{0}); err != nil {
		t.Error(err)
	}
}

func TestAnExternStageNeedsItsCodeAgain(t *testing.T) {
	x := lux.NewVar("x")
	source := lux.Extern("source", lux.Vars{x}, func(*lux.Call, *buffer.Buffer[uint8]) error { return nil })
	_, s := compile(lux.Define("out", lux.Vars{x}, lux.Print(source.At(x), "seen")), nil, 8)
	type both struct {
		plan   *stored.Plan
		extern *ir.Routine
	}
	got := must(stored.Decode[both](must(stored.Encode(&both{s, source.IRStage().Routine}, stored.Options{}))))
	if _, err := got.plan.Load(nil); err == nil {
		t.Error("it loads without")
	}
	got.extern.Run = source.IRStage().Routine.Run
	must(got.plan.Load(nil))
}

func TestTheSamePlanGivesTheSameBytes(t *testing.T) {
	for _, device := range []*plan.Capabilities{nil, gpu} {
		_, first := compile(smooth(), device, 64, 64)
		_, second := compile(smooth(), device, 64, 64)
		third, _ := reload(first)
		want := must(stored.Encode(first, stored.Options{BaseNames: true}))
		for _, s := range []*stored.Plan{second, third} {
			if !bytes.Equal(want, must(stored.Encode(s, stored.Options{BaseNames: true}))) {
				t.Errorf("device %v: the bytes differ", device != nil)
			}
		}
		if bytes.Contains(want, []byte("/stored_test.go")) || !bytes.Contains(want, []byte("stored_test.go")) {
			t.Error("positions do not have their base names")
		}
	}
}

func TestDamageIsFound(t *testing.T) {
	_, s := compile(smooth(), nil, 64, 64)
	data := must(stored.Encode(s, stored.Options{}))
	for at := 0; at < len(data); at += 1 + at/16 {
		for _, damaged := range [][]byte{data[:at], slices.Concat(data[:at], []byte{data[at] ^ 1}, data[at+1:]), append(slices.Clip(data), 0)} {
			if _, err := stored.Decode[stored.Plan](damaged); !errors.Is(err, stored.ErrDamaged) {
				t.Fatalf("damage at byte %d gives %v", at, err)
			}
		}
	}
	if _, err := stored.Decode[stored.Kernel](data); !errors.Is(err, stored.ErrVersion) {
		t.Errorf("another type gives %v", err)
	}
	data = data[:len(data)-sha256.Size]
	data[len(stored.Magic)]++
	sum := sha256.Sum256(data)
	if _, err := stored.Decode[stored.Plan](append(data, sum[:]...)); !errors.Is(err, stored.ErrVersion) {
		t.Errorf("another version gives %v", err)
	}
}

// A new field is stored without being asked for. This makes someone decide whether it should be.
func TestTheLayoutIsThatOfTheVersion(t *testing.T) {
	var ops []string
	for op := ir.Op(0); op <= ir.OpReduce; op++ {
		ops = append(ops, op.String())
	}
	got := fmt.Sprintf("version %d\n%q\n%s", stored.Version, ops, must(stored.Layout()))
	const file = "testdata/layout.txt"
	if *update {
		must(0, os.WriteFile(file, []byte(got), 0o644))
	}
	if diff := cmp.Diff(string(must(os.ReadFile(file))), got); diff != "" {
		t.Errorf("the format has changed. Omit what only a compiler reads, restore any func in Load, raise Version, and run with -update:\n%s", diff)
	}
}

func BenchmarkDecode(b *testing.B) {
	for name, device := range map[string]*plan.Capabilities{"cpu": nil, "gpu": gpu} {
		b.Run(name, func(b *testing.B) {
			_, s := compile(locallaplacian.New().Out, device, 1536, 2560, 3)
			data := must(stored.Encode(s, stored.Options{}))
			for b.Loop() {
				must(stored.Decode[stored.Plan](data))
			}
			b.ReportMetric(float64(len(data)), "bytes")
		})
	}
}
