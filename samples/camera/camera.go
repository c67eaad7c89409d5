// Package camera develops a raw photograph: black level, white balance, an
// edge-aware demosaic, the colour matrix and the sRGB curve, at the sensor's full size.
package camera

import (
	"github.com/lux/lux"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	// In is the Bayer mosaic.
	In *lux.Input[uint16]
	// Out is 8-bit sRGB, with the coordinates of In and three channels.
	Out *lux.Func[uint8]

	// Black and White are the samples that mean no light and saturation.
	Black, White lux.Param[float32]
	// Balance multiplies red, green and blue. Matrix, by rows, takes those to linear sRGB.
	Balance, Matrix lux.ParamArray[float32]
	// RedX and RedY place red in the 2×2 cell at the origin: 0, 0 is RGGB and 1, 1 is BGGR.
	RedX, RedY lux.Param[int32]
	// Exposure is in stops. It, Denoise and Sharpen do nothing at 0.
	Exposure, Denoise, Sharpen lux.Param[float32]

	// AutoExposure and AutoBalance act in a stream, where each frame is metered for the next.
	// They are off by default. Exposure adds to the first, and the second overrides Balance.
	AutoExposure, AutoBalance lux.Param[bool]
	// Adaptation is the share of the way that they move in a frame.
	Adaptation lux.Param[float32]
	// Gains is what they chose for the next frame: for red, green, blue and exposure. A fifth value is their own.
	Gains *lux.Func[float32]

	x, y, c lux.Var
	// The stages that the schedules place.
	linear, clean, green *lux.Func[float32]
	curve                *lux.Func[uint8]
	// gains are those of the frame before.
	gains *lux.Func[float32]
}

type value = lux.Expr[float32]

// New builds the pipeline.
func New() *Pipeline {
	p := &Pipeline{
		In:       lux.NewInput[uint16]("raw", 2),
		Black:    lux.NewParam[float32]("black", 0).Within(0, 65535),
		White:    lux.NewParam[float32]("white", 65535).Within(1, 65535),
		Balance:  lux.NewParamArray[float32]("balance", 1, 1, 1),
		Matrix:   lux.NewParamArray[float32]("matrix", 1, 0, 0, 0, 1, 0, 0, 0, 1),
		RedX:     lux.NewParam[int32]("red_x", 0).Within(0, 1),
		RedY:     lux.NewParam[int32]("red_y", 0).Within(0, 1),
		Exposure: lux.NewParam[float32]("exposure", 0).Within(-8, 8),
		Denoise:  lux.NewParam[float32]("denoise", 0).Within(0, 1),
		Sharpen:  lux.NewParam[float32]("sharpen", 0).Within(0, 4),
		x:        lux.NewVar("x"), y: lux.NewVar("y"), c: lux.NewVar("c"),

		AutoExposure: lux.NewParam("auto_exposure", false),
		AutoBalance:  lux.NewParam("auto_balance", false),
		Adaptation:   lux.NewParam[float32]("adaptation", 0.1).Within(0.01, 1),
	}
	p.gains = lux.Define("gains", lux.Vars{p.c}, lux.F(1))
	p.Gains = p.adapt()
	p.linear = p.define("linear", p.balance())
	p.clean = p.define("clean", p.denoise(p.linear))
	p.green = p.define("green", p.interpolateGreen(p.clean))
	p.curve = srgbCurve()

	light := p.toSRGB(p.interpolateColours(p.clean, p.green))
	entry := lux.Cast[int32](lux.ClampK(light, 0, 1).MulK(curveSteps).AddK(0.5))
	frame := lux.Define("out", lux.Vars{p.x, p.y, p.c}, p.curve.At(entry))
	p.Out = frame.Spanning([]lux.Value[int32]{p.In.Min(0), p.In.Min(1), lux.I(0)}, []lux.Value[int32]{p.In.Extent(0), p.In.Extent(1), lux.I(3)})
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu, State: []lux.State{lux.Carry(p.gains, p.Gains)}}
	return p
}

func (p *Pipeline) define(name string, v value) *lux.Func[float32] {
	return lux.Define(name, lux.Vars{p.x, p.y}, v)
}

func (p *Pipeline) at(f *lux.Func[float32], i, j int32) value { return f.At(p.x.AddK(i), p.y.AddK(j)) }

// cross is the mean of the four values at the given distance along x and y.
func (p *Pipeline) cross(f *lux.Func[float32], d int32) value {
	return p.at(f, -d, 0).Add(p.at(f, d, 0)).Add(p.at(f, 0, -d).Add(p.at(f, 0, d))).MulK(0.25)
}

// bySite picks a value for red, for green in a red row, for green in a blue row, or for blue.
func (p *Pipeline) bySite(red, greenInRed, greenInBlue, blue value) value {
	redColumn, redRow := p.x.ModK(2).Eq(p.RedX), p.y.ModK(2).Eq(p.RedY)
	return lux.Select(redRow, lux.Select(redColumn, red, greenInRed), lux.Select(redColumn, greenInBlue, blue))
}

func (p *Pipeline) span() value { return lux.Max(p.White.Sub(p.Black), lux.F(1)) }

// balance scales samples to 0…1. Clipping every colour at 1 keeps blown highlights white.
func (p *Pipeline) balance() value {
	gain := func(c int32) value { return p.Balance.At(lux.I(c)).Div(p.span()).Mul(p.gains.At(lux.I(c))) }
	sample := lux.Cast[float32](lux.MirrorInterior(p.In).At(p.x, p.y))
	return lux.ClampK(sample.Sub(p.Black).Mul(p.bySite(gain(0), gain(1), gain(1), gain(2))), 0, 1)
}

// denoise moves a sample towards its neighbours of the same colour, but by no more
// than noise would explain, so edges stay. Noise grows with the root of the light.
func (p *Pipeline) denoise(f *lux.Func[float32]) value {
	const strongest = 0.04
	v, around := p.at(f, 0, 0), p.cross(f, 2)
	limit := lux.Sqrt(around).Mul(p.Denoise.MulK(strongest))
	return v.Add(lux.Clamp(around.Sub(v).MulK(0.8), limit.Neg(), limit))
}

// interpolateGreen estimates green along the row and along the column, each
// corrected by the curvature of the site's own colour (Hamilton and Adams), and
// trusts the direction in which the image changes less.
func (p *Pipeline) interpolateGreen(m *lux.Func[float32]) value {
	const flat = 1e-9 // keeps a uniform area from dividing by zero
	own := p.at(m, 0, 0)
	along := func(i, j int32) (estimate, change value) {
		before, after := p.at(m, -i, -j), p.at(m, i, j)
		curvature := own.MulK(2).Sub(p.at(m, -2*i, -2*j).Add(p.at(m, 2*i, 2*j)))
		estimate = before.Add(after).MulK(0.5).Add(curvature.MulK(0.25))
		change = lux.AbsDiff(before, after).Add(lux.Abs(curvature))
		return lux.Clamp(estimate, lux.Min(before, after), lux.Max(before, after)), change.Mul(change).AddK(flat)
	}
	row, rowChange := along(1, 0)
	column, columnChange := along(0, 1)
	estimate := lux.Lerp(row, column, rowChange.Div(rowChange.Add(columnChange)))
	return p.bySite(estimate, own, own, estimate)
}

// interpolateColours fills in red and blue from their differences to green, which
// change slowly even across edges. Sharpening adds green's detail to all three.
func (p *Pipeline) interpolateColours(m, green *lux.Func[float32]) [3]value {
	d := p.define("difference", p.at(m, 0, 0).Sub(p.at(green, 0, 0)))
	across := p.define("across", p.at(d, -1, 0).Add(p.at(d, 1, 0)).MulK(0.5))
	own, row := p.at(d, 0, 0), p.at(across, 0, 0)
	column, diagonal := p.at(d, 0, -1).Add(p.at(d, 0, 1)).MulK(0.5), p.at(across, 0, -1).Add(p.at(across, 0, 1)).MulK(0.5)
	g := p.at(green, 0, 0)
	g = g.Add(g.Sub(p.cross(green, 1)).Mul(p.Sharpen))
	return [3]value{g.Add(p.bySite(own, row, column, diagonal)), g, g.Add(p.bySite(diagonal, column, row, own))}
}

// toSRGB gives channel c in linear sRGB.
func (p *Pipeline) toSRGB(rgb [3]value) value {
	gain := lux.Pow(lux.F(2), p.Exposure).Mul(p.gains.At(lux.I(exposureGain)))
	term := func(i int32) value { return lux.ClampK(rgb[i], 0, 1).Mul(p.Matrix.At(p.c.MulK(3).AddK(i)).Mul(gain)) }
	return term(0).Add(term(1), term(2))
}

// curveSteps is fine enough that the curve, at its steepest, moves under half a level a step.
const curveSteps = 8191

func srgbCurve() *lux.Func[uint8] {
	i := lux.NewVar("i")
	v := lux.Cast[float32](i).DivK(curveSteps)
	encoded := lux.Select(v.LeK(0.0031308), v.MulK(12.92), lux.Pow(v, lux.F(1/2.4)).MulK(1.055).SubK(0.055))
	return lux.Define("curve", lux.Vars{i}, lux.FromUnit[uint8](encoded))
}
