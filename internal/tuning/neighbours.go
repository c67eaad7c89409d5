package tuning

import (
	"slices"

	"github.com/lux/lux/schedule/auto"
)

// changes gives the choices of to that from does not have.
func changes(from, to []auto.Choice) []auto.Choice {
	return slices.DeleteFunc(slices.Clone(to), func(c auto.Choice) bool { return slices.Contains(from, c) })
}

func indexOf(choices []auto.Choice, stage string) int {
	return slices.IndexFunc(choices, func(c auto.Choice) bool { return c.Stage == stage })
}

// neighbours takes turns between a point's own variations and the changes of place that the automatic
// schedule offers. The model weighs only the places that it chose itself, so a settled point offers few.
func neighbours(p, automatic Point) (list [][]auto.Choice) {
	from, start := p.Choices(), automatic.Choices()
	if slices.Equal(from, start) {
		return slices.Collect(automatic.Variations())
	}
	own, places := slices.Collect(p.Variations()), [][]auto.Choice{}
	movesFunc := func(c auto.Choice) bool {
		i := indexOf(start, c.Stage)
		return i >= 0 && start[i].Place != c.Place
	}
	for choices := range automatic.Variations() {
		if move := changes(start, choices); slices.ContainsFunc(move, movesFunc) {
			places = append(places, graft(from, move))
		}
	}
	for i := range max(len(own), len(places)) {
		for _, side := range [][][]auto.Choice{own, places} {
			if i < len(side) {
				list = append(list, side[i])
			}
		}
	}
	return list
}

// graft puts the choices of a move in the place of those for the same stages.
func graft(onto, move []auto.Choice) []auto.Choice {
	onto = slices.Clone(onto)
	for _, c := range move {
		if i := indexOf(onto, c.Stage); i >= 0 {
			onto[i] = c
		}
	}
	return onto
}
