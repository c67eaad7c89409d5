package filter

import "github.com/lux/lux"

// ToLinear undoes the transfer curve of sRGB, giving light from 0 to 1. An alpha channel is only scaled to that range.
func ToLinear[T Pixel](src lux.Source[T]) *lux.Func[float32] {
	c, src := begin("ToLinear", src)
	v := lux.ToUnit(src.At(c.here()...))
	return result(c, "linear", lux.Select(c.channel().LtK(3), decodeSRGB(v), v))
}

// FromLinear is the inverse of [ToLinear], to pixels of any type: FromLinear[uint8](light).
func FromLinear[T Pixel](src lux.Source[float32]) *lux.Func[T] {
	c, src := begin("FromLinear", src)
	v := src.At(c.here()...)
	return result(c, "srgb", rounded[T](lux.Select(c.channel().LtK(3), encodeSRGB[T](v), v).MulK(white[T]())))
}

func decodeSRGB(v number) number {
	return lux.Select(v.GtK(0.04045), lux.Pow(lux.Max(v, lux.F(0.04045)).MulK(1/1.055).AddK(0.055/1.055), lux.F(2.4)), v.MulK(1/12.92))
}

// encodeSRGB is as exact as pixels of type T can show.
func encodeSRGB[T Pixel](v number) number {
	return lux.Select(v.GtK(0.0031308), power[T](lux.Max(v, lux.F(0.0031308)), lux.F(1/2.4)).MulK(1.055).SubK(0.055), v.MulK(12.92))
}

// power is as exact as pixels of type T can show.
func power[T Pixel](x, y number) number {
	if is[T, uint8]() || is[T, int8]() {
		return lux.FastPow(x, y)
	}
	return lux.Pow(x, y)
}

// The primaries of sRGB under D65, to the digits that OpenCV has.
var (
	rgbToXYZ = Matrix{0.412453, 0.357580, 0.180423, 0.212671, 0.715160, 0.072169, 0.019334, 0.119193, 0.950227}
	xyzToRGB = Matrix{3.240479, -1.53715, -0.498535, -0.969256, 1.875991, 0.041556, 0.055648, -0.204043, 1.057311}
	d65      = [3]float64{0.950456, 1, 1.088754}
)

// ToXYZ gives CIE XYZ for linear light with the primaries of sRGB. Near white, Z saturates an integer.
func ToXYZ[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("ToXYZ", src)
	return recolour(c, "xyz", src, rgbToXYZ.times)
}

// FromXYZ is the inverse of [ToXYZ].
func FromXYZ[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("FromXYZ", src)
	return recolour(c, "rgb", src, xyzToRGB.times)
}

// Below knee, the cube root of CIELAB is a line.
const (
	knee      = 6.0 / 29
	kneeSlope = 1 / (3 * knee * knee)
	kneeStart = 4.0 / 29
)

// labScale gives the factor and the offset by which a type holds each of L, a and b.
func labScale[T Pixel](channel int) (factor, offset float32) {
	switch {
	case isFloat[T]():
		return 1, 0
	case channel == 0:
		return white[T]() / 100, 0
	}
	return white[T]() / 255, 128 * white[T]() / 255
}

// ToLab gives CIELAB for sRGB, under D65. Floats have L from 0 to 100, and a and b as they are.
// An integer spans those values of L, and -128 to 127 of a and b, as in OpenCV.
func ToLab[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("ToLab", src)
	return recolour(c, "lab", src, func(rgb []number) []number {
		for i, v := range rgb {
			rgb[i] = decodeSRGB(v.MulK(1 / white[T]()))
		}
		relative := rgbToXYZ
		for i := range relative {
			relative[i] /= d65[i/3]
		}
		f := relative.times(rgb)
		for i, v := range f {
			f[i] = lux.Select(v.GtK(knee*knee*knee), cubeRoot(v), v.MulK(kneeSlope).AddK(kneeStart))
		}
		lab := []number{f[1].MulK(116).SubK(16), f[0].Sub(f[1]).MulK(500), f[1].Sub(f[2]).MulK(200)}
		for i, v := range lab {
			factor, offset := labScale[T](i)
			lab[i] = v.MulK(factor).AddK(offset)
		}
		return lab
	})
}

// FromLab is the inverse of [ToLab].
func FromLab[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("FromLab", src)
	return recolour(c, "rgb", src, func(lab []number) []number {
		for i, v := range lab {
			factor, offset := labScale[T](i)
			lab[i] = v.SubK(offset).MulK(1 / factor)
		}
		y := lab[0].AddK(16).MulK(1.0 / 116)
		f := []number{y.Add(lab[1].MulK(1.0 / 500)), y, y.Sub(lab[2].MulK(1.0 / 200))}
		for i, v := range f {
			f[i] = lux.Select(v.GtK(knee), v.Mul(v, v), v.SubK(kneeStart).MulK(1/kneeSlope))
		}
		relative := xyzToRGB
		for i := range relative {
			relative[i] *= d65[i%3]
		}
		rgb := relative.times(f)
		for i, v := range rgb {
			rgb[i] = encodeSRGB[T](v).MulK(white[T]())
		}
		return rgb
	})
}

// cubeRoot is that of a positive number, in a third of the time of Pow. Newton's method finds
// its reciprocal without dividing, from a guess that takes a third of the exponent.
func cubeRoot(v number) number {
	const guess = 0x54a2_1d2a
	third := lux.Cast[int32](lux.ClampK(float(lux.Reinterpret[int32](v)), 0, 1<<31).MulK(1.0 / 3))
	r := lux.Reinterpret[float32](lux.I(guess).Sub(third))
	for range 3 {
		r = r.Mul(lux.F(4.0 / 3).Sub(v.MulK(1.0 / 3).Mul(r).Mul(r.Mul(r))))
	}
	return v.Mul(r, r)
}
