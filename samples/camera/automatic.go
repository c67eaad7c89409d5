package camera

import "github.com/lux/lux"

// The state of a stream is a gain for red, green and blue, and then these. All start at 1.
const (
	exposureGain = 3
	// pace is the share of the way, in stops, that the gains move at the next frame that can be metered.
	pace      = 4
	stateSize = 5
)

const (
	// The meter looks at so many cells of the mosaic across and down.
	meterColumns, meterRows = 64, 48
	middleGrey              = 0.18
	// A cell is of use to the meter between these levels, and a frame if this share of its cells are.
	darkest, brightest, enough = 0.001, 0.98, 0.05
)

// The meter's sums, after those of red, green and blue in the cells that are of use.
const (
	usefulCells = 3 + iota
	clippedCells
	allGreen
)

// meter gives means over a grid of cells.
func (p *Pipeline) meter() func(which int32) value {
	i, j, k := lux.NewVar("i"), lux.NewVar("j"), lux.NewVar("k")
	place := func(n lux.Var, dim int, cells int32) lux.Expr[int32] {
		return p.In.Min(dim).Add(n.MulK(2).AddK(1).Mul(p.In.Extent(dim)).DivK(2 * cells)).DivK(2).MulK(2)
	}
	site := func(x, y lux.Expr[int32]) value {
		sample := lux.Cast[float32](lux.MirrorInterior(p.In).At(place(i, 0, meterColumns).Add(x), place(j, 1, meterRows).Add(y)))
		return lux.ClampK(sample.Sub(p.Black).Div(p.span()), 0, 1)
	}
	blueX, blueY := lux.I(1).Sub(p.RedX), lux.I(1).Sub(p.RedY)
	red, green, blue := site(p.RedX.Expr, p.RedY.Expr), site(blueX, p.RedY.Expr), site(blueX, blueY)
	peak := lux.Max(red, lux.Max(green, blue))
	useful, clipped := lux.Cast[float32](peak.GtK(darkest).And(peak.LtK(brightest))), lux.Cast[float32](peak.GeK(brightest))
	cell := lux.Define("metered", lux.Vars{i, j, k}, lux.Mux(k, red.Mul(useful), green.Mul(useful), blue.Mul(useful), useful, clipped, green))

	ri, rj := lux.Range("ri", lux.I(0), lux.I(meterColumns)), lux.Range("rj", lux.I(0), lux.I(meterRows))
	columns := lux.Define("meter_columns", lux.Vars{i, k}, lux.Sum(cell.At(i, rj, k), rj))
	means := lux.Define("meter", lux.Vars{k}, lux.Sum(columns.At(ri, k), ri).DivK(meterColumns*meterRows))
	return func(which int32) value { return means.At(lux.I(which)) }
}

// targets gives the gains that would suit this frame: they make its mean colour neutral, and its mean light middle grey.
func (p *Pipeline) targets(mean func(int32) value) (gains [4]value) {
	var total [3]value // of the camera's balance and the automatic one
	for c := range int32(3) {
		total[c] = lux.ClampK(mean(1).Div(lux.Max(mean(c), lux.F(1e-9))), 1.0/8, 8)
	}
	// With no gain below 1, a clipped highlight stays white.
	least := lux.Min(total[0], lux.Min(total[1], total[2]))
	for c := range int32(3) {
		gains[c] = lux.Select(p.AutoBalance, total[c].Div(least.Mul(lux.Max(p.Balance.At(lux.I(c)), lux.F(1e-3)))), lux.F(1))
	}
	light := mean(allGreen).Mul(p.Balance.At(lux.I(1)), gains[1])
	floor := lux.ClampK(mean(clippedCells).MulK(50), 1.0/8, 1) // for the same reason
	gains[exposureGain] = lux.Select(p.AutoExposure, lux.Clamp(lux.F(middleGrey).Div(light), floor, lux.F(64)), lux.F(1))
	return gains
}

// adapt gives the state for the next frame. One that is black or blown out says nothing, so it changes nothing.
func (p *Pipeline) adapt() *lux.Func[float32] {
	mean, i := p.meter(), lux.NewVar("i")
	gains := p.targets(mean)
	old, target := p.gains.At(i), lux.Mux(i, gains[0], gains[1], gains[2], gains[exposureGain])
	moved := lux.Select(i.EqK(pace), p.Adaptation.Expr, old.Mul(lux.Pow(target.Div(old), p.gains.At(lux.I(pace)))))
	next := lux.Select(mean(usefulCells).GeK(enough), moved, old)
	// What is switched off is 1 at once, and then starts with a full step.
	on := lux.Mux(i, p.AutoBalance, p.AutoBalance, p.AutoBalance, p.AutoExposure, p.AutoBalance.Or(p.AutoExposure))
	return lux.Define("next_gains", lux.Vars{i}, lux.Select(on, next, lux.F(1))).Sized(lux.I(stateSize))
}
