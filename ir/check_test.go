package ir

import (
	"strings"
	"testing"
)

func TestCheckRefusesIllTypedNodes(t *testing.T) {
	ramp := Ramp(x, Coord(1), 4)
	for name, e := range map[string]*Expr{
		"mixed operands":          x.Add(gain),
		"mixed lanes":             ramp.Add(x),
		"a mixed comparison":      x.Lt(gain),
		"a float remainder":       gain.Mod(gain),
		"an integer root":         New(OpSqrt, x),
		"a sum of booleans":       True.Add(True),
		"a select on a number":    x.Select(x, x),
		"a scalar condition":      True.Select(ramp, ramp),
		"bits of another size":    Reinterpret(Uint8, gain),
		"too few coordinates":     Call(image, x),
		"an inexact coordinate":   Call(image, x, Cast(Int32, x)),
		"an index of other lanes": Load(Uint8.WithLanes(8), image, ramp),
		"a ragged concatenation":  Concat(ramp, x),
		"an unwrapped constant":   {Op: OpConst, Type: Uint8, Bits: 256},
		"a mistake":               Mistake(Int32, Pos{}, "oops"),
		"a fault in an operand":   Cast(Int32, x.Add(gain)),
	} {
		if err := Check(e); err == nil || !strings.Contains(err.Error(), "ill-typed") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := Check(Call(image, x, x), Load(Uint8.WithLanes(4), image, ramp), ramp.Lt(ramp).Select(ramp, Broadcast(x, 4)), True.Eq(False)); err != nil {
		t.Error(err)
	}
}

func TestCheckStmt(t *testing.T) {
	v, zero := NewVar("v", Uint8, Local), Int(Uint8, 0)
	store := func(index, value *Expr) Stmt { return &Store{Func: image, Index: index, Value: value} }
	for want, s := range map[string]Stmt{
		"x is not in scope":                       Block{&For{Var: x.Var, Body: Block{}}, store(x, zero)},
		"v is not in scope":                       &Let{Var: v, Value: v.Expr(), Body: Block{}},
		"let v of uint8 is given a float32":       &Let{Var: v, Value: gain, Body: Block{}},
		"if on a float32":                         &If{Cond: gain, Then: Block{}},
		"image is given a float32":                &Provide{Write: Write{image, []*Expr{Coord(0), Coord(0)}, gain}},
		"a uint8 is stored to image at a float32": &Launch{Kernel: &Kernel{Body: store(gain, zero)}},
	} {
		if err := CheckStmt(s); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	bound := &Launch{Kernel: &Kernel{Thread: x.Var, Body: &Let{Var: v, Value: zero, Body: store(x, v.Expr())}}}
	if err := CheckStmt(bound); err != nil {
		t.Error(err)
	}
}
