package ir

import (
	"math"
	"strings"
	"testing"
)

var (
	x     = NewLoopVar("x", Sized(Coord(0), Coord(8))).Expr()
	gain  = NewVar("gain", Float32, Param).Expr()
	image = NewFunc("image", Uint8, 2, Pos{})
)

func TestExpressionsPrint(t *testing.T) {
	long := Cast(Float32, Call(image, x.AddK(1), x.AddK(-1))).Mul(gain)
	ramp := Ramp(x, Coord(1), 4)
	for want, e := range map[string]*Expr{
		"((x + 1) * -2)":                 x.AddK(1).MulK(-2),
		"min(max(gain, 0.1), +Inf)":      gain.Clamp(Float(Float32, 0.1), Float(Float32, math.Inf(1))),
		"pow(gain, 2)":                   New(OpPow, gain, gain.K(2)),
		"select(not((x <= 3)), true, p)": x.Le(x.K(3)).Not().Select(True, NewVar("p", Bool, Param).Expr()),
		"18446744073709551615":           Int(Uint64, -1),
		"bits_as_int32(gain)":            Reinterpret(Int32, gain),
		"image[ramp4(x, 1)]":             Load(Uint8.WithLanes(4), image, ramp),
		"image.uint32x4[x]":              Load(Uint32.WithLanes(4), image, x),

		"shuffle(concat(ramp4(x, 1), broadcast4(x)), 0, 7)":                       Shuffle(Concat(ramp, Broadcast(x, 4)), 0, 7),
		"(let t0 = (float32(image((x + 1), (x + -1))) * gain) in (t0 + neg(t0)))": long.Add(New(OpNeg, long)),
	} {
		if got := e.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := (Interval{Max: x}).String(); got != "[?, x]" {
		t.Errorf("an interval prints as %s", got)
	}
}

func TestTextGrowsWithTheDAG(t *testing.T) {
	e := x
	for range 60 {
		e = e.Mul(e)
	}
	if n := len(e.String()); n > 60*longOperand {
		t.Errorf("60 nodes take %d bytes", n)
	}
}

func TestStatementsPrint(t *testing.T) {
	v, size := NewVar("v", Uint8, Local), NewVar("size", Index, Local)
	loop := NewLoopVar("i", Interval{Coord(0), size.Expr()})
	i := loop.Expr()
	kernel := &Kernel{Name: "k", Device: true, Threads: 32, Scalars: []*Var{size}, Body: &For{Var: loop, Kind: Unrolled, Body: &Let{
		Var: v, Value: Load(Uint8, image, i), Body: &If{
			Cond: i.ModK(2).Eq(i.K(0)),
			Then: Block{&Store{Func: image, Index: i, Value: v.Expr(), Pred: i.Lt(i.K(3))}, Barrier{}},
			Else: &Store{Func: image, Index: i, Value: v.Expr(), Atomic: OpOr},
		},
	}}}
	box := Box{{Coord(0), Coord(3)}}
	got := Print(Block{
		&Assert{Cond: gain.Lt(gain.K(4))},
		&Realize{Func: image, Box: box, Memory: Shared, Body: &Provide{Write: Write{image, []*Expr{x, x}, Int(Uint8, 7)}}},
		&Allocate{Func: image, Size: Coord(64), Body: &Launch{Kernel: kernel, Blocks: []Box{box}, Scalars: []*Expr{Coord(9)}}},
	})
	want := strings.TrimPrefix(`
assert (gain < 4)
realize image[[0, 3]] in shared:
  image(x, x) = 7
allocate image[64] of uint8 in heap:
dispatch k over [[[0, 3]]], 32 threads:
  with size = 9
  unrolled i in [0, size]:
    let v = image[i]
    if ((i % 2) == 0):
      image[i] = v where (i < 3)
      barrier
    else:
      image[i] |= v
`, "\n")
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
