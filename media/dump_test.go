package media_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
)

func TestDumpWritesWhatARunNeeds(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		x, y, dir := lux.NewVar("x"), lux.NewVar("y"), t.TempDir()
		ramp := lux.Define("ramp", lux.Vars{x, y}, lux.Cast[uint8](x.Add(y.MulK(10))))
		dump := func(name string) error {
			dumped := media.Dump(ramp, filepath.Join(dir, name), media.WriteOptions{})
			out := lux.Define("out", lux.Vars{x, y}, dumped.At(x.SubK(1), y.AddK(1)).Add(dumped.At(x, y.AddK(1))))
			p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
			return p.Run(t.Context(), out.Into(buffer.Must(buffer.New[uint8](2, 2))))
		}
		for _, name := range []string{"ramp.npy", "ramp.png"} {
			if err := dump(name); err != nil {
				t.Fatal(err)
			}
			file := buffer.Must(media.Read(filepath.Join(dir, name), media.Options{}))
			if got := buffer.Must(file.Buffer.Bytes()); file.Buffer.Width() != 3 || !slices.Equal(got, []byte{9, 10, 11, 19, 20, 21}) {
				t.Errorf("%s holds %v: %v", name, file.Buffer, got)
			}
		}
		if err := dump("missing/ramp.npy"); err == nil || !strings.HasPrefix(err.Error(), "dump_test.go:") || !strings.Contains(err.Error(), "ramp.npy") {
			t.Errorf("writing to a missing folder gave %v", err)
		}
	})
}

func TestAFailedRunDumpsNothing(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		x, dir := lux.NewVar("x"), t.TempDir()
		early := media.Dump(lux.Define("ramp", lux.Vars{x}, x), filepath.Join(dir, "early.npy"), media.WriteOptions{})
		checked := lux.Define("checked", lux.Vars{x}, lux.Require(x.LtK(1), early.At(x), "too far"))
		out := media.Dump(checked, filepath.Join(dir, "late.npy"), media.WriteOptions{})
		err := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts).Run(t.Context(), out.Into(buffer.Must(buffer.New[int32](2))))
		if files := buffer.Must(os.ReadDir(dir)); !errors.As(err, new(*lux.RequireError)) || len(files) > 0 {
			t.Errorf("the run gave %v, and wrote %v", err, files)
		}
	})
}
