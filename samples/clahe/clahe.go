// Package clahe raises the local contrast of a grey image by contrast-limited adaptive
// histogram equalization.
package clahe

import "github.com/lux/lux"

const (
	tiles = 8 // along each side
	bins  = 256
)

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[uint8]
	// Limit is the greatest count of a bin, as a multiple of the mean count.
	Limit lux.Param[float32]
	Out   *lux.Func[uint8]
}

// between gives the two tiles whose centres are on either side of a pixel, and the share of the second.
func between(pixel, side lux.Expr[int32]) (first, second lux.Expr[int32], share lux.Expr[float32]) {
	place := lux.Cast[float32](pixel).AddK(0.5).Div(lux.Cast[float32](side)).SubK(0.5)
	tile := lux.Cast[int32](lux.Floor(place))
	return lux.ClampK(tile, 0, tiles-1), lux.ClampK(tile.AddK(1), 0, tiles-1), place.Sub(lux.Floor(place))
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, b, tx, ty := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("b"), lux.NewVar("tx"), lux.NewVar("ty")
	perTile := lux.Vars{b, tx, ty}
	in := lux.NewInput[uint8]("in", 2)
	limit := lux.NewParam[float32]("limit", 3).Within(1, bins)

	// The tiles are all of one size, so the last may reach past the image.
	width, height := in.Extent(0).AddK(tiles-1).DivK(tiles), in.Extent(1).AddK(tiles-1).DivK(tiles)
	rx, ry := lux.Range("rx", in.Min(0), width), lux.Range("ry", in.Min(1), height)
	seen := lux.RepeatEdge(in).At(tx.Mul(width).Add(rx), ty.Mul(height).Add(ry))
	histogram := lux.Define("histogram", perTile, lux.I(0))
	lux.Update("count", lux.Over{rx, ry}, histogram.Cell(lux.Cast[int32](seen), tx, ty).Add(lux.I(1)))

	// What is clipped from the bins is shared evenly among them all.
	area := lux.Cast[float32](width).Mul(lux.Cast[float32](height))
	clipped := lux.Define("clipped", perTile, lux.Min(lux.Cast[float32](histogram.At(b, tx, ty)), limit.Mul(area).DivK(bins))).
		Sized(lux.I(bins), lux.I(tiles), lux.I(tiles))
	cdf, _, _ := lux.RunningSum(clipped, 0)
	excess := area.Sub(cdf.At(lux.I(bins-1), tx, ty))
	curve := lux.Define("curve", perTile, cdf.At(b, tx, ty).Add(excess.Mul(lux.Cast[float32](b.AddK(1))).DivK(bins)).Div(area))

	left, right, across := between(x.Sub(in.Min(0)), width)
	top, bottom, down := between(y.Sub(in.Min(1)), height)
	level := lux.Cast[int32](in.At(x, y))
	row := func(ty lux.Expr[int32]) lux.Expr[float32] {
		return lux.Lerp(curve.At(level, left, ty), curve.At(level, right, ty), across)
	}
	out := lux.Define("out", lux.Vars{x, y}, lux.FromUnit[uint8](lux.Lerp(row(top), row(bottom), down))).SizedLike(in)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, limit, out}
}
