package lux_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

func TestABoundaryExtendsOnlyTheDimensionsGiven(t *testing.T) {
	in, opts := lux.NewInput[uint8]("in", 2), lux.Options{Target: "eval"}
	out := lux.Constant(in, lux.K[uint8](9), 0)
	p, err := lux.Compile(opts, out)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	src, wide := buffer.Must(buffer.From([]uint8{1, 2}, 1, 2)), buffer.Must(buffer.New[uint8](2, 2))
	if err := p.Run(t.Context(), in.Bind(src), out.Into(wide)); err != nil || !slices.Equal(buffer.Must(wide.Values()), []uint8{1, 9, 2, 9}) {
		t.Errorf("got %v, %v", buffer.Must(wide.Values()), err)
	}
	if err := p.Run(t.Context(), in.Bind(src), out.Into(buffer.Must(buffer.New[uint8](1, 3)))); err == nil || !strings.Contains(err.Error(), "too small") {
		t.Errorf("rows past the input: got %v", err)
	}
	if _, err := lux.Compile(opts, lux.Wrap(in, 2)); err == nil || !strings.Contains(err.Error(), "no dimension 2 to extend") {
		t.Errorf("got %v", err)
	}
}
