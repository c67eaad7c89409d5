package video

import (
	"cmp"
	"strconv"
	"strings"
)

// A turn is a file's display matrix, which says how to show the frames that it stores.
type turn [9]int32

// turn reads the matrix from ffprobe's table, whose rows start with their numbers.
func (s probedStream) turn() (t turn) {
	for _, side := range s.SideData {
		if words := strings.Fields(side.DisplayMatrix); len(words) == 12 {
			for i := range t {
				v, _ := strconv.ParseInt(words[i+i/3+1], 10, 32)
				t[i] = int32(v)
			}
		}
	}
	return t
}

// turnFilters gives, by the signs of a matrix's first four terms, the filters that make frames upright, and that turn them back.
var turnFilters = map[[4]int][2]string{
	{0, 1, -1, 0}:  {"transpose=clock", "transpose=cclock"},
	{0, -1, 1, 0}:  {"transpose=cclock", "transpose=clock"},
	{0, 1, 1, 0}:   {"transpose=cclock_flip", "transpose=cclock_flip"},
	{0, -1, -1, 0}: {"transpose=clock_flip", "transpose=clock_flip"},
	{-1, 0, 0, -1}: {"hflip,vflip", "hflip,vflip"},
	{-1, 0, 0, 1}:  {"hflip", "hflip"},
	{1, 0, 0, -1}:  {"vflip", "vflip"},
}

func (t turn) filters() [2]string {
	return turnFilters[[4]int{cmp.Compare(t[0], 0), cmp.Compare(t[1], 0), cmp.Compare(t[3], 0), cmp.Compare(t[4], 0)}]
}

func (t turn) upright() string  { return cmp.Or(t.filters()[0], "null") }
func (t turn) back() string     { return cmp.Or(t.filters()[1], "null") }
func (t turn) turns() bool      { return t.filters()[0] != "" }
func (t turn) transposes() bool { return t.turns() && t[0] == 0 }

// apply gives a width and a height after the turn, either way.
func (t turn) apply(across, down int) (int, int) {
	if t.transposes() {
		return down, across
	}
	return across, down
}
