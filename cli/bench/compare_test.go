package bench

import (
	"io"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
)

func TestAPeersInterleavedResultIsTheRightOne(t *testing.T) {
	copied := func() lux.Program {
		x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
		in := lux.NewInput[uint16]("in", 3)
		return lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x, y, c}, in.At(x, y, c)).SizedLike(in)}}
	}
	subject := Subject{"copy", copied, Workload{Size: Size{9, 5}, Interleaved: true}}
	report := NewReport([]device.Device{buffer.Must(device.Open(device.Eval))})
	// The peer's file has the channel first.
	differs := &fake{spoil: func(b *buffer.Buffer[uint16]) error { return b.Set(buffer.Must(b.At(2, 8, 4))+3, 2, 8, 4) }}
	for _, peer := range []*fake{{}, differs} {
		if err := report.Compare(t.Context(), subject, peer, Options{Schedule: Auto, Budget: time.Millisecond, Log: io.Discard}); err != nil || !peer.closed {
			t.Fatalf("got %v; the peer is closed: %v", err, peer.closed)
		}
	}
	if r := report.Results[0]; !r.Correct || r.Peers[0].MS != 2 {
		t.Errorf("with a peer that agrees: %+v", r)
	}
	if r := report.Results[1]; r.MS != 0 || r.Wrong != "wrong result: the value at [8 4 2] is off by 3, and the tolerance is 0" {
		t.Errorf("with a peer that differs: %+v", r)
	}
}
