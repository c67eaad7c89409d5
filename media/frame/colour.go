package frame

// A Matrix says how Y′CbCr is made from R′G′B′.
type Matrix string

// The matrices. BT2020 is the one with non-constant luminance.
const (
	BT601  Matrix = "bt601"
	BT709  Matrix = "bt709"
	BT2020 Matrix = "bt2020"
)

// Weights gives the shares of red and of blue in luma. Both are 0 if there is no such matrix.
func (m Matrix) Weights() (red, blue float64) {
	switch m {
	case BT601:
		return 0.299, 0.114
	case BT709:
		return 0.2126, 0.0722
	case BT2020:
		return 0.2627, 0.0593
	}
	return 0, 0
}

// A Range says which codes of Y′CbCr mean black and white. Other models always use them all.
type Range string

// In 8 bits, Limited luma runs from 16 to 235 and Full luma from 0 to 255.
const (
	Limited Range = "limited"
	Full    Range = "full"
)

// Colour holds a frame's tags. Each is empty if it is not known.
type Colour struct {
	Matrix Matrix
	Range  Range
	// Primaries, Transfer and Siting, the place of chroma samples, go by ffmpeg's names.
	// They are passed on and never applied: R′G′B′ stays in the source's primaries and curve.
	Primaries, Transfer, Siting string
}
