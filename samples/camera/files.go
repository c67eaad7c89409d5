package camera

import (
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

// Settings gives the parameters that a raw file implies, by name and as text. Any other file implies none.
func Settings(file *media.File) (map[string]string, error) {
	raw := file.Raw
	if raw == nil {
		return nil, nil
	}
	return map[string]string{
		"black": strconv.Itoa(raw.Black), "white": strconv.Itoa(raw.White),
		"red_x": strconv.Itoa(raw.Pattern.RedX), "red_y": strconv.Itoa(raw.Pattern.RedY),
		"balance": commaSeparated(raw.Balance[:]), "matrix": commaSeparated(raw.Matrix[:]),
	}, nil
}

func commaSeparated(values []float32) string {
	var words []string
	for _, v := range values {
		words = append(words, fmt.Sprint(v))
	}
	return strings.Join(words, ",")
}

// greyRadius is how far from its point BalanceAt looks.
const greyRadius = 8

// BalanceAt gives the Balance that makes a raw file grey around a point. It is
// nil if the place is too dark or too bright to tell, or the file is not raw.
func BalanceAt(file *media.File, p image.Point) []float32 {
	if file == nil || file.Raw == nil {
		return nil
	}
	mosaic, raw := buffer.Must(buffer.As[uint16](file.Buffer)), file.Raw
	var sums, counts [3]float32
	around := image.Rectangle{Min: p, Max: p}.Inset(-greyRadius).Intersect(image.Rect(0, 0, mosaic.Width(), mosaic.Height()))
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			sample, err := mosaic.At(x, y)
			if err != nil || int(sample) >= raw.White {
				return nil
			}
			colour := (x+raw.Pattern.RedX)%2 + (y+raw.Pattern.RedY)%2
			sums[colour], counts[colour] = sums[colour]+float32(int(sample)-raw.Black), counts[colour]+1
		}
	}
	if min(sums[0], sums[1], sums[2]) <= 0 {
		return nil
	}
	red, green, blue := sums[0]/counts[0], sums[1]/counts[1], sums[2]/counts[2]
	brightest := max(red, green, blue)
	return []float32{brightest / red, brightest / green, brightest / blue}
}
