package view

import "image"

// A Grid is a rectangle of samples that is laid over a picture.
type Grid struct {
	Size image.Point
	// Corner is where the first sample begins, and Step the size of each, in the picture's coordinates.
	Corner, Step Point
}

// A Sampling says how to take what a view shows from a source, which may have other coordinates than the picture.
type Sampling struct {
	// Grid is that of the result.
	Grid Grid
	// Region is what is needed of the source.
	Region image.Rectangle
	// Direct says that the result is the region itself, for the screen to enlarge with sharp edges.
	// Otherwise it has one sample for each pixel of the screen, filtered from the source.
	Direct bool
	// First is the centre of the first such sample, and Stride the distance to the next, in the source's coordinates.
	First, Stride Point
}

// Radius is the reach of the filter: far enough that no detail aliases, and at least to a pixel's neighbours.
func (s Sampling) Radius() Point { return Point{max(s.Stride.X, 1), max(s.Stride.Y, 1)} }

// Sample plans for a source with the given bounds, whose corner is the picture's, and whose
// pixels each cover step of the picture's.
func (v View) Sample(bounds image.Rectangle, step Point) Sampling {
	shown := v.Covered().Sub(v.origin())
	stride := Point{1, 1}.Div(step.Times(v.Zoom))
	from, to := Pt(shown.Min).Mul(stride), Pt(shown.Max).Mul(stride)
	// Between one and two screen pixels each, sharp pixels would be visibly uneven.
	if stride == (Point{1, 1}) || max(stride.X, stride.Y) <= 0.5 {
		region := within(bounds, from, to)
		corner := Pt(v.Picture.Min).Add(Pt(region.Min.Sub(bounds.Min)).Mul(step))
		return Sampling{Grid: Grid{region.Size(), corner, step}, Region: region, Direct: true}
	}
	s := Sampling{
		Grid:  Grid{shown.Size(), v.ToPicture(Pt(v.Covered().Min)), Point{1 / v.Zoom, 1 / v.Zoom}},
		First: Pt(bounds.Min).Add(from).Add(stride.Times(0.5)), Stride: stride,
	}
	s.Region = within(bounds, from.Sub(s.Radius()), to.Add(s.Radius()))
	return s
}

// within gives the pixels of bounds between two offsets from its corner, or else the nearest one.
func within(bounds image.Rectangle, from, to Point) image.Rectangle {
	first := from.Floor()
	first = image.Pt(min(first.X, bounds.Dx()-1), min(first.Y, bounds.Dy()-1))
	return image.Rectangle{Min: first, Max: to.Ceil()}.Add(bounds.Min).Intersect(bounds)
}
