package auto_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

// explained is the schedule for interleaved pictures of three channels.
func explained[T lux.Scalar](t *testing.T, in *lux.Input[T], out *lux.Func[T], width int) string {
	t.Helper()
	src, dst := buffer.Must(buffer.NewInterleaved[T](width, 400, 3)), buffer.Must(buffer.NewInterleaved[T](width, 400, 3))
	e, err := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, luxtest.Options(t, luxtest.CPU)).Explain(in.Bind(src), out.Into(dst))
	if err != nil {
		t.Fatal(err)
	}
	return e.Source
}

func TestLineBuffersOfAnInterleavedPictureAreInterleaved(t *testing.T) {
	pixels := lux.NewInput[int32]("pixels", 3)
	edge := lux.RepeatEdge(pixels)
	rows := lux.Define("rows", lux.Vars{x, y, c}, mixed(edge.At(x.SubK(1), y, c).Xor(edge.At(x.AddK(1), y, c))))
	out := lux.Define("out", lux.Vars{x, y, c}, rows.At(x, y.SubK(2), c).Xor(rows.At(x.AddK(1), y.AddK(2), c)))
	expectIn(t, explained(t, pixels, out, 640), `StoreAt(n.Stage("out"), strip)`, "ReorderStorage(c, x, y)", "Fuse(c, x, x)")
	expectIn(t, explained(t, pixels, out, 12000), `StoreAt(n.Stage("out"), column)`, "ReorderStorage(c, x, y)")

	// A reader that takes the channels apart wants planes.
	turned := lux.Define("out", lux.Vars{x, y, c}, lux.Mux(c, rows.At(x, y.SubK(1), lux.I(1)), rows.At(x, y.AddK(1), lux.I(2)), rows.At(x.AddK(1), y, lux.I(0))).Add(rows.At(x, y, c)))
	expectIn(t, explained(t, pixels, turned, 640), "!ReorderStorage")
}

func TestAMirrorAlongRowsAllowsLineBuffers(t *testing.T) {
	pixels := lux.NewInput[int32]("pixels", 3)
	costly := lux.MirrorInterior(lux.Define("costly", lux.Vars{x, y, c}, mixed(pixels.At(x, y, c))).SizedLike(pixels), 0)
	out := lux.Define("out", lux.Vars{x, y, c}, costly.At(x.SubK(1), y, c).Xor(costly.At(x, y, c)).Add(costly.At(x.AddK(2), y, c)))
	expectIn(t, explained(t, pixels, out, 640), `StoreAt(n.Stage("out"), strip)`, "!ComputeRoot")
}

func TestADivisionByAFormulaOfConstantsIsNoTable(t *testing.T) {
	pixels := lux.NewInput[uint8]("pixels", 2)
	expect(t, define("out", lux.Cast[float32](lux.Cast[int32](pixels.At(x, y)).Div(lux.I(3).MulK(3)))), nil, cpu, "!.Tabulate(")
}
