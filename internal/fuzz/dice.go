package fuzz

import (
	"cmp"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
)

// dice make the random choices of one case.
type dice struct{ *rand.Rand }

func (d dice) between(lo, hi int) int { return lo + d.IntN(hi-lo+1) }

// chance is true that many times in a hundred.
func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) among(choices ...int) int { return pick(d, choices) }

func pick[T any](d dice, choices []T) T { return choices[d.IntN(len(choices))] }

// pickWeighted picks each choice in proportion to its weight. Some weight must be positive.
func pickWeighted[T any](d dice, choices []T, weight func(T) int) T {
	total := 0
	for _, c := range choices {
		total += weight(c)
	}
	n := d.IntN(total)
	return choices[slices.IndexFunc(choices, func(c T) bool {
		n -= weight(c)
		return n < 0
	})]
}

// A way is one entry in a table of things to do to a T.
type way[T any] struct {
	weight int
	do     func(T)
}

func doOne[T any](d dice, ways []way[T], to T) {
	pickWeighted(d, ways, func(w way[T]) int { return w.weight }).do(to)
}

// doSome takes each weight for a percentage.
func doSome[T any](d dice, ways []way[T], to T) {
	for _, w := range ways {
		if d.chance(w.weight) {
			w.do(to)
		}
	}
}

func shuffled[T any](d dice, list []T) []T {
	list = slices.Clone(list)
	d.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(e T) bool { return !keep(e) })
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func hash(name string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	return h.Sum64()
}
