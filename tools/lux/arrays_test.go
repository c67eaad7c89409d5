package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

func writeArray(t *testing.T, path string, values []float32, extents ...int) {
	t.Helper()
	if err := media.Write(path, buffer.Must(buffer.From(values, extents...)).Untyped(), media.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestRunTakesSeveralArraysInTheListedOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArray(t, "a.npy", []float32{1, 2, 3, 4, 5, 6}, 3, 2)
	writeArray(t, "b.npy", []float32{1, 10, 100}, 1, 3)
	writeArray(t, "in.npy", []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}, 1, 3, 3, 1)
	writeArray(t, "filter.npy", slices.Repeat([]float32{2, -1}, 9), 2, 3, 3, 1)
	writeArray(t, "bias.npy", []float32{0.5, 40}, 2)
	for line, want := range map[string][]float32{
		"matmul a.npy b.npy":                    {321, 654},
		"conv_layer in.npy filter.npy bias.npy": {90.5, 0},
	} {
		succeed(t, strings.Fields("run "+line+" -o out.npy --target cpu")...)
		out := buffer.Must(buffer.As[float32](buffer.Must(media.Read("out.npy", media.Options{})).Buffer))
		if got := buffer.Must(out.Values()); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", line, got, want)
		}
	}
}
