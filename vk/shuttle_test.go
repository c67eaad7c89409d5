package vk_test

import (
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// A run in tiles uses shuttles of its own while it holds the user's, so a conflict between them would never end.
func TestOnlyWrapsOfOneShuttleConflict(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		wrap := func(s *vk.Shuttle) *words {
			return buffer.Must(buffer.As[uint32](buffer.Must(s.Wrap(ir.Uint32, 0, buffer.Dim{Extent: 4, Stride: 1}))))
		}
		first, second := buffer.Must(d.NewShuttle(16)), buffer.Must(d.NewShuttle(16))
		taken := buffer.Must(d.Take(t.Context(), wrap(first)))
		is(t, wrap(first).Fill(1), buffer.ErrBorrowed)
		must(t, wrap(second).Fill(2))
		must(t, taken.Return())
		if must(t, second.Download()); second.Host[12] != 2 {
			t.Errorf("the host sees %v", second.Host)
		}
	})
}
