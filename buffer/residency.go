package buffer

import (
	"math/bits"
	"slices"
)

// A location is the host, or an allocation's replica on some device.
type location uint8

const host location = 0

const maxReplicas = 63

// places is the set of locations that hold the newest values of some elements.
type places uint64

// nowhere marks elements that a failed run left unfinished.
const nowhere places = 0

func (l location) only() places      { return 1 << l }
func (p places) has(l location) bool { return p&l.only() != 0 }
func (p places) first() location     { return location(bits.TrailingZeros64(uint64(p))) }

// A residency partitions an allocation into boxes, by where their newest values are.
type residency struct{ pieces []piece }

type piece struct {
	box    box // never changed in place
	places places
}

// manyPieces is the fragmentation at which moving everything to one place is
// cheaper than keeping exact records.
const manyPieces = 32

func (r *residency) reset(whole box, p places) { r.pieces = append(r.pieces[:0], piece{whole, p}) }

func (r *residency) uniform(p places) bool { return len(r.pieces) == 1 && r.pieces[0].places == p }

// all reports whether every element of b is at places that satisfy ok.
func (r *residency) all(b box, ok func(places) bool) bool {
	for _, p := range r.pieces {
		if !ok(p.places) && p.box.meets(b) {
			return false
		}
	}
	return true
}

// lacking appends the parts of b that are not current at a location.
func (r *residency) lacking(b box, at location, parts []piece) []piece {
	for _, p := range r.pieces {
		if !p.places.has(at) && p.box.meets(b) {
			parts = append(parts, piece{p.box.intersect(b), p.places})
		}
	}
	return parts
}

// set records that the newest values of b are at exactly the given places.
func (r *residency) set(b box, to places) {
	if len(r.pieces) == 1 && slices.Equal(r.pieces[0].box, b) {
		r.pieces[0].places = to
		return
	}
	if r.all(b, func(p places) bool { return p == to }) {
		return
	}
	var changed []piece
	r.pieces = slices.DeleteFunc(r.pieces, func(p piece) bool {
		if !p.box.meets(b) {
			return false
		}
		for _, rest := range p.box.without(b) {
			changed = append(changed, piece{rest, p.places})
		}
		return true
	})
	for _, p := range append(changed, piece{slices.Clone(b), to}) {
		r.add(p)
	}
	if !slices.ContainsFunc(r.pieces, func(p piece) bool { return p.places != to }) {
		r.reset(r.hull(), to)
	}
}

// add inserts a piece, joined to any neighbours with which it forms a box.
func (r *residency) add(p piece) {
	for i := 0; i < len(r.pieces); i++ {
		if other := r.pieces[i]; other.places == p.places && other.box.adjoins(p.box) {
			p.box = p.box.hull(other.box)
			r.pieces = slices.Delete(r.pieces, i, i+1)
			i = -1
		}
	}
	r.pieces = append(r.pieces, p)
}

func (r *residency) hull() box {
	whole := r.pieces[0].box
	for _, p := range r.pieces[1:] {
		whole = whole.hull(p.box)
	}
	return whole
}

// fragmented reports whether gathering at one location would save many pieces.
func (r *residency) fragmented(at location) bool {
	return len(r.pieces) > manyPieces &&
		slices.ContainsFunc(r.pieces, func(p piece) bool { return p.places&^at.only() != nowhere })
}

// keepOnly forgets every copy but the one at a location.
func (r *residency) keepOnly(whole box, at location) {
	old := r.pieces
	r.pieces = []piece{{whole, at.only()}}
	for _, p := range old {
		if !p.places.has(at) {
			r.set(p.box, nowhere)
		}
	}
}

// drop forgets the copy at a location.
func (r *residency) drop(at location) {
	for _, p := range slices.Clone(r.pieces) {
		r.set(p.box, p.places&^at.only())
	}
}
