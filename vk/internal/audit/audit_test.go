package audit

import (
	"maps"
	"testing"

	"github.com/lux/lux/vk/internal/raw"
)

func TestOnlyTheRightBarrierOrdersAHazard(t *testing.T) {
	const compute, transfer = raw.PipelineStageComputeShaderBit, raw.PipelineStageTransferBit
	low, high := extent{1, 0, 256}, extent{1, 256, 512}
	load, store := access{low, compute, raw.AccessShaderReadBit}, access{low, compute, raw.AccessShaderWriteBit}
	copyOut := access{low, transfer, raw.AccessTransferReadBit}
	stored, loading, bare := scope{compute, store.kind}, scope{compute, load.kind}, scope{stages: compute}
	everything := scope{raw.PipelineStageAllCommandsBit, raw.AccessMemoryReadBit | raw.AccessMemoryWriteBit}
	for name, c := range map[string]struct {
		first, second access
		barriers      [][2]scope
		safe          bool
	}{
		"two reads":                {load, load, nil, true},
		"neighbours":               {store, access{high, compute, store.kind}, nil, true},
		"read after write":         {store, load, nil, false},
		"write after read":         {load, store, nil, false},
		"write after write":        {store, store, nil, false},
		"ordered":                  {store, load, [][2]scope{{stored, loading}}, true},
		"ordered by everything":    {store, copyOut, [][2]scope{{everything, everything}}, true},
		"a read only has to end":   {load, store, [][2]scope{{bare, bare}}, true},
		"not made available":       {store, load, [][2]scope{{bare, loading}}, false},
		"not made visible":         {store, load, [][2]scope{{stored, bare}}, false},
		"visible to another stage": {store, copyOut, [][2]scope{{stored, loading}}, false},
		"waits for another stage":  {copyOut, store, [][2]scope{{stored, stored}}, false},
		"a chain":                  {store, copyOut, [][2]scope{{stored, bare}, {bare, {transfer, copyOut.kind}}}, true},
	} {
		safe := true
		h := history{report: func(string) { safe = false }}
		h.command("first", c.first)
		for _, b := range c.barriers {
			h.barrier(b[0], b[1])
		}
		if h.command("second", c.second); safe != c.safe {
			t.Errorf("%s: safe is %v", name, safe)
		}
	}
}

func TestTheHostNeedsABarrierToo(t *testing.T) {
	store := access{extent{1, 0, 256}, raw.PipelineStageComputeShaderBit, raw.AccessShaderWriteBit}
	for after, want := range map[scope]int{{raw.PipelineStageHostBit, raw.AccessHostReadBit}: 0, {raw.PipelineStageAllCommandsBit, reads}: 1} {
		reports := 0
		h := history{report: func(string) { reports++ }}
		h.command("store", store)
		h.barrier(scope{store.stage, store.kind}, after)
		if h.end(); reports != want {
			t.Errorf("%d reports after a barrier to %v, want %d", reports, after, want)
		}
	}
}

func TestUsageFollowsPointers(t *testing.T) {
	module := make([]uint32, 5)
	add := func(op uint32, operands ...uint32) {
		module = append(append(module, uint32(len(operands)+1)<<16|op), operands...)
	}
	for binding := range uint32(4) {
		add(opDecorate, 10+binding, decorationBinding, binding)
		add(opAccessChain, 1, 20+binding, 10+binding, 2)
	}
	add(opLoad, 1, 30, 20)
	add(opStore, 21, 30)
	add(opAtomicXor, 1, 31, 22, 2, 2, 30)
	const read, write = raw.AccessShaderReadBit, raw.AccessShaderWriteBit
	if got, want := usageOf(module), (usage{0: read, 1: write, 2: read | write, 3: read | write}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
