package vk

import (
	"cmp"
	"slices"
)

// A span is a range of bytes.
type span struct{ offset, size int }

func (s span) end() int { return s.offset + s.size }

// A freeList holds the unused spans of a block in order, with neighbours joined.
type freeList []span

// take removes size bytes from the smallest span that has them.
func (f *freeList) take(size int) (offset int, ok bool) {
	best := -1
	for i, s := range *f {
		if s.size >= size && (best < 0 || s.size < (*f)[best].size) {
			best = i
		}
	}
	if best < 0 {
		return 0, false
	}
	s := (*f)[best]
	if (*f)[best] = (span{s.offset + size, s.size - size}); s.size == size {
		*f = slices.Delete(*f, best, best+1)
	}
	return s.offset, true
}

func (f *freeList) give(s span) {
	first, _ := slices.BinarySearchFunc(*f, s, func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
	end := first
	if end < len(*f) && (*f)[end].offset == s.end() {
		s.size += (*f)[end].size
		end++
	}
	if first > 0 && (*f)[first-1].end() == s.offset {
		first--
		s = span{(*f)[first].offset, (*f)[first].size + s.size}
	}
	*f = slices.Replace(*f, first, end, s)
}
