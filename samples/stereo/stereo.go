// Package stereo finds depth in a rectified pair of grey images by block matching.
package stereo

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
)

const (
	disparities = 32
	radius      = 4
)

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	Left, Right *lux.Input[uint8]
	// Gain multiplies the disparities. The default spreads them from black to white.
	Gain lux.Param[int32]
	// Out says how far to the left, from 0 to 31 pixels, the 9×9 block around each pixel
	// of Left is found in Right, by the least sum of absolute differences.
	Out *lux.Func[uint8]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, d := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("d")
	xyd := lux.Vars{x, y, d}
	left, right := lux.NewInput[uint8]("left", 2), lux.NewInput[uint8]("right", 2)
	common.RequireSameSize(left, right)
	gain := lux.NewParam[int32]("gain", 8).Within(1, 8)

	difference := lux.Define("difference", xyd, lux.AbsDiff(lux.RepeatEdge(left).At(x, y), lux.RepeatEdge(right).At(x.Sub(d), y)))
	i, j := common.Around("i", lux.I(radius)), common.Around("j", lux.I(radius))
	rows := lux.Define("rows", xyd, lux.Sum(lux.Cast[uint16](difference.At(x.Add(i), y, d)), i))
	cost := lux.Define("cost", xyd, lux.Sum(rows.At(x, y.Add(j), d), j))
	shift := lux.Range("shift", lux.I(0), lux.I(disparities))
	_, best := lux.ArgMin(cost.At(x, y, shift), shift)
	out := lux.Define("out", lux.Vars{x, y}, lux.Cast[uint8](best[0].Mul(gain))).SizedLike(left)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, left, right, gain, out}
}
