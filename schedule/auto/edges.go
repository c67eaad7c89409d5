package auto

// payAtEdges notes a core's load that would be made a lane at a time at the edges.
func (tr *trial) payAtEdges(index symbol) {
	if !tr.hasPaid(index) {
		tr.gathered += tr.atEdges(index, tr.class.lane*float64(tr.width)) * tr.repeats(index)
	}
}

// edges is the time that the ends of its rows add to each of a core's tiles. Lowering computes the
// points there singly, if that is quicker than vectors that gather.
func (tr *trial) edges() float64 {
	const slower = 2 // than a lane of a vector, for its coordinates
	p, t := tr.plan, tr.tile
	if tr.gathered == 0 || p.stage.Update {
		return tr.gathered
	}
	points, row := 0.0, float64(p.axes[t.vector].whole)
	for _, r := range tr.reaches {
		if d, step := r.columns(t); r.index.clamped && d >= 0 && step > 0 {
			step /= float64(t.copies(t.vector))
			overhang := max(row-float64(tr.layoutOf(r.f)[d].extent)/step, 0)
			points = max(points, overhang+(r.dims[d].extent()-1)/step)
		}
	}
	// The vectors that are clear of the edges are one more than the row's points fill, as often as not.
	spare := tr.time * tr.border / 4
	return min(tr.gathered, spare+points*float64(tr.width)*slower*tr.singly/row)
}
