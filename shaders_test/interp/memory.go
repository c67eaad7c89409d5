package interp

import (
	endian "encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/lux/lux/plan"
)

// garbage is what memory holds before it is written, repeated. It is rich in the values that break arithmetic.
type garbage []byte

func newGarbage(seed uint64) (g garbage) {
	awkward := []uint32{0, math.MaxUint32, 1 << 31, 1<<31 - 1, 0x7f800000, 0xff800000}
	for i := range uint64(251) {
		word := uint32(mix(seed, i, 0))
		if pick := mix(seed, i, 1) % 16; pick < uint64(len(awkward)) {
			word = awkward[pick]
		}
		g = endian.LittleEndian.AppendUint32(g, word)
	}
	return g
}

// A memory is an allocation, in which each bit may be unknown.
type memory struct {
	data, unknown []byte
	// causes says, by word, why unknown bits were stored. The others were never written.
	causes map[int]*string
	// tenants lists the intermediates that are in it now.
	tenants []tenant
	// host is the other end of staged memory.
	host  *memory
	freed bool
}

func newMemory(bytes int) *memory {
	return &memory{data: make([]byte, bytes), unknown: make([]byte, bytes), causes: map[int]*string{}}
}

// forget makes some bytes as if they had never been written.
func (m *memory) forget(start, end int, g garbage) {
	for at := start; at < end; {
		at += copy(m.data[at:end], g[at%len(g):])
	}
	if unknown := m.unknown[start:end]; len(unknown) > 0 {
		unknown[0] = 0xff
		for n := 1; n < len(unknown); n *= 2 {
			copy(unknown[n:], unknown[:n])
		}
	}
	maps.DeleteFunc(m.causes, func(word int, _ *string) bool { return start <= 4*word && 4*word < end })
}

func getBytes(b []byte, n int) uint64 {
	switch n {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(endian.LittleEndian.Uint16(b))
	case 4:
		return uint64(endian.LittleEndian.Uint32(b))
	}
	return endian.LittleEndian.Uint64(b)
}

func putBytes(b []byte, n int, v uint64) {
	for i := range b[:n] {
		b[i] = byte(v >> (8 * i))
	}
}

// get reads a scalar. Its cause is nil if it was never written.
func (m *memory) get(at int, w width) value {
	v := value{getBytes(m.data[at:], w.bytes()) & w.mask(), doubt{unknown: getBytes(m.unknown[at:], w.bytes()) & w.mask()}}
	if v.unknown != 0 {
		v.cause = m.causes[at/4]
	}
	return v
}

func (m *memory) put(at int, w width, v value) {
	putBytes(m.data[at:], w.bytes(), v.bits)
	putBytes(m.unknown[at:], w.bytes(), v.unknown)
	if v.unknown != 0 {
		m.causes[at/4] = v.cause
	}
}

func (m *memory) copyFrom(src *memory, to, from, bytes int) {
	copy(m.data[to:], src.data[from:][:bytes])
	copy(m.unknown[to:], src.unknown[from:][:bytes])
}

// A tenant is an intermediate's place in an arena.
type tenant struct {
	slot       *plan.Slot
	start, end int
}

// admit makes sure that an intermediate cannot rely on what an earlier one left behind, nor on
// its own values once another has had its place.
func (m *memory) admit(t tenant, g garbage) {
	if !slices.Contains(m.tenants, t) {
		m.tenants = append(slices.DeleteFunc(m.tenants, func(old tenant) bool { return old.start < t.end && t.start < old.end }), t)
		m.forget(t.start, t.end, g)
	}
}
