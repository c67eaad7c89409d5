package lower

import (
	"slices"
	"testing"
)

func TestPassesKeepTheirOrder(t *testing.T) {
	position := func(name string) int {
		i := slices.IndexFunc(passes, func(p pass) bool { return p.name == name })
		if i < 0 {
			t.Fatalf("there is no pass %q", name)
		}
		return i
	}
	for _, c := range []struct{ first, then, why string }{
		{"factor", "flatten", "rows are told apart by their coordinates"},
		{"threads", "partition grid", "the interior must hold for every invocation"},
		{"spans", "partition grid", "both kernels of a split grid take the same spans"},
		{"spans", "carry", "each span loads what it carries, and stores it"},
		{"carry", "unroll", "it needs the loops"},
		{"forward", "transpose", "a scan's stores must be neighbours"},
		{"forward", "words", "a scan's stores must be neighbours"},
		{"lookups", "transpose", "a lookup beats a gather of neighbours"},
		{"transpose", "dense loads", "the lanes of a shuffle cannot be taken apart"},
		{"dense loads", "taps", "it finds a row's taps among dense loads"},
		{"read ahead", "memory", "line buffers are told apart by their allocations"},
		{"partition grid", "predicate", "an interior should have no predicates"},
		{"partition loops", "unroll", "it needs the loops"},
		{"predicate", "unroll", "it finds tiles by their loops"},
		{"unroll", "reciprocals", "copies share a divisor"},
		{"unroll", "vectorize", "one test of the lanes serves all the copies"},
		{"vectorize", "memory", "an allocation inside a vector grows"},
		{"words", "widen", "unpacking makes narrow values"},
		{"casts", "widen", "a cast saturates at its own type's limits"},
		{"words", "hoist", "alignment comes from what is known of shapes"},
		{"trips", "gang", "the count is bounded over the blocks"},
		{"gang", "hoist", "the sizes of the boxes are uniform"},
		{"trips", "hoist", "the count is in terms of the plan's variables"},
		{"widen", "hoist", "a narrow parameter is widened on the host"},
		{"hoist", "maths", "the host computes uniform values exactly"},
		{"maths", "division", "the formulas shift"},
		{"division", LastPass, "nothing follows the last pass"},
	} {
		if position(c.first) > position(c.then) {
			t.Errorf("%q must come before %q: %s", c.first, c.then, c.why)
		}
	}
}
