package interp

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// However its unknown bits are changed, the bits that a result calls known must stay.
func TestKnownBitsAreCertain(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, table := range []map[uint32]operation{integerOps, integerFunctions} {
		for _, code := range slices.Sorted(maps.Keys(table)) {
			s := &site{operation: table[code], from: 8, to: 16}
			if s.spread == nil {
				continue
			}
			for range 3000 {
				var drawn, changed [3]value
				for i := range drawn {
					mask := s.from.mask() >> rng.IntN(8)
					if code == opSelect && i == 0 {
						mask = 1
					}
					drawn[i] = value{rng.Uint64() & mask, doubt{unknown: rng.Uint64() & rng.Uint64() & rng.Uint64() & mask}}
					changed[i].bits = drawn[i].bits ^ rng.Uint64()&drawn[i].unknown
				}
				if got, other := s.apply(drawn[0], drawn[1], drawn[2]), s.apply(changed[0], changed[1], changed[2]); (got.bits^other.bits)&^got.unknown != 0 {
					t.Fatalf("instruction %d gives %x of %x, but %x of %x", code, got, drawn, other, changed)
				}
			}
		}
	}
}

func TestSubgroupsHaveTheirSize(t *testing.T) {
	code := assemble(t, "", "%bit = OpShiftLeftLogical %u %1 %lane;"+"OpStore %myOut %0;"+
		when("OpINotEqual %bool %lane %0", "%r = OpGroupNonUniformBitwiseOr %u %3 Reduce %bit;"+storeResult))
	members := func(size int, seed uint64) []uint32 {
		b := newBench(t, func(o *Options) { o.Capabilities.SubgroupSize, o.Seed = size, seed })
		must(t, b.run(nil, code))
		out := b.output()
		return slices.Compact(slices.Sorted(slices.Values(out[1:lanes])))
	}
	for size, want := range map[int][]uint32{4: {0x0e, 0xf0}, 128: {0xfe}} {
		if got := members(size, 0); !slices.Equal(got, want) {
			t.Errorf("subgroups of %d are %x, want %x", size, got, want)
		}
	}
	if got := members(4, 1); len(got) != 2 || got[0] == 0x0e || got[0]^got[1] != 0xfe {
		t.Errorf("shuffled subgroups are %x", got)
	}
}

func TestLibertiesAreTakenWhereAllowed(t *testing.T) {
	const (
		squareLessOne = "%a = OpFMul %f %xf %xf; %b = OpFSub %f %a %1f"
		nearest       = "OpCapability RoundingModeRTE; OpExecutionMode %main RoundingModeRTE 32"
		justOver      = 1 + 0x1p-12
	)
	for name, c := range map[string]struct {
		liberties    Liberties
		header, body string
		x            float32
		want         []float32 // over many seeds
	}{
		"none":           {Liberties{}, "", squareLessOne, justOver, []float32{0x1p-11}},
		"fused":          {Liberties{Fuse: true}, "", squareLessOne, justOver, []float32{0x1p-11, 0x1p-11 + 0x1p-24}},
		"a kept product": {Liberties{Fuse: true}, "OpDecorate %a NoContraction", squareLessOne, justOver, []float32{0x1p-11}},
		"a kept sum":     {Liberties{Fuse: true}, "OpDecorate %b NoContraction", squareLessOne, justOver, []float32{0x1p-11}},
		"flushed":        {Liberties{Flush: true}, "", "%b = OpFMul %f %xf %xf", 0x1p-70, []float32{0}},
		"a denormal":     {Liberties{}, "", "%b = OpFMul %f %xf %xf", 0x1p-70, []float32{0x1p-140}},
		"toward zero":    {Liberties{Inexact: true}, "", "%b = OpFSub %f %1f %xf", 0x1p-60, []float32{1 - 0x1p-24}},
		"to nearest":     {Liberties{Inexact: true}, nearest, "%b = OpFSub %f %1f %xf", 0x1p-60, []float32{1}},
		"a quotient":     {Liberties{Inexact: true}, nearest, "%b = OpFDiv %f %xf %2f", 3, []float32{1.5 - 0x1p-22, 1.5, 1.5 + 0x1p-22}},
	} {
		code, seen := assemble(t, c.header, c.body+"; %r = OpBitcast %u %b;"+storeResult), map[float32]bool{}
		for seed := range uint64(40) {
			b := newBench(t, func(o *Options) { o.Liberties, o.Seed = c.liberties, seed }, math.Float32bits(c.x))
			must(t, b.run(nil, code))
			seen[math.Float32frombits(b.output()[0])] = true
		}
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
