package bench

import (
	"io"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
)

func TestAJudgesInterleavedResultIsTheRightOne(t *testing.T) {
	copied := func() lux.Program {
		x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
		in := lux.NewInput[uint16]("in", 3)
		return lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x, y, c}, in.At(x, y, c)).SizedLike(in)}}
	}
	subject := Subject{"copy", copied, Workload{Size: Size{9, 5}, Interleaved: true}}
	var results []Result
	// The peer's file has the channel first.
	differs := &fake{spoil: func(b *buffer.Buffer[uint16]) error { return b.Set(buffer.Must(b.At(2, 8, 4))+3, 2, 8, 4) }}
	for _, peer := range []*fake{{}, differs, {elsewhere: true}} {
		subject.Judge = peer
		opts := Options{Schedule: Auto, Budget: time.Millisecond, Log: io.Discard}
		if results = append(results, Job{Subject: subject}.Run(t.Context(), buffer.Must(device.Open(device.Eval)), opts)); !peer.closed {
			t.Error("the peer is not closed")
		}
	}
	if r := results[0]; !r.Correct || r.Peers[0].MS != 2 {
		t.Errorf("with a peer that agrees: %+v", r)
	}
	if r := results[2]; !r.Correct || len(r.Peers) != 0 {
		t.Errorf("with a peer for another device: %+v", r)
	}
	if r := results[1]; r.MS != 0 || r.Wrong != "wrong result: the value at [8 4 2] is off by 3, and the tolerance is 0" {
		t.Errorf("with a peer that differs: %+v", r)
	}
}
