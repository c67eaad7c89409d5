package ui

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lux/lux/preview/internal/paint"
)

// A picker is the list of stages, narrowed by what has been typed.
type picker struct {
	open  bool
	typed string
	// chosen and first are places among the matches: of the one that Enter takes, and of the top row.
	chosen, first int
}

func (u *UI) openPicker(int) {
	u.picker, u.noPanel, u.help = picker{open: true}, false, false
	u.Show(u.View.Picture)
	u.picker.open = !u.panel().Empty()
	u.moveChoice(u.Stage)
}

// matches lists the stages whose names hold what was typed, with any that is just that first.
func (u *UI) matches() (stages []int) {
	typed := strings.ToLower(u.picker.typed)
	for i, name := range u.Stages {
		if name = strings.ToLower(name); name == typed {
			stages = slices.Insert(stages, 0, i)
		} else if strings.Contains(name, typed) {
			stages = append(stages, i)
		}
	}
	return stages
}

func (u *UI) choice(row int) image.Rectangle {
	return u.row(stageTop+buttonHeight+8+rowHeight*float64(row), rowHeight)
}

func (u *UI) choiceRows() int {
	return max((u.panel().Max.Y-u.px(margin)-u.choice(0).Min.Y)/u.px(rowHeight), 1)
}

// choices are the matches that there is room for.
func (u *UI) choices() []int {
	stages := u.matches()[u.picker.first:]
	return stages[:min(len(stages), u.choiceRows())]
}

func (u *UI) moveChoice(by int) {
	p := &u.picker
	p.chosen = max(min(p.chosen+by, len(u.matches())-1), 0)
	p.first = max(min(p.first, p.chosen), p.chosen-u.choiceRows()+1)
}

func (u *UI) pickerKey(name string) {
	switch p := &u.picker; {
	case name == "enter" && len(u.matches()) > 0:
		u.Choose(u.matches()[p.chosen])
		*p = picker{}
	case name == "escape" || name == "tab":
		*p = picker{}
	case name == "up":
		u.moveChoice(-1)
	case name == "down":
		u.moveChoice(1)
	case name == "backspace":
		_, size := utf8.DecodeLastRuneInString(p.typed)
		*p = picker{open: true, typed: p.typed[:len(p.typed)-size]}
	case utf8.RuneCountInString(name) == 1:
		*p = picker{open: true, typed: p.typed + name}
	}
}

func (u *UI) drawPicker(c paint.Canvas) {
	choices := u.choices()
	u.card(c, u.choice(0).Union(u.choice(max(len(choices)-1, 0))).Inset(-u.px(4)))
	if len(choices) == 0 {
		c.Text(u.padded(u.choice(0)), paint.Left, u.fonts.body, faint, "No stage has that name")
	}
	for row, stage := range choices {
		r, colour := u.choice(row), bright
		if row+u.picker.first == u.picker.chosen {
			c.Rounded(r, u.px(4), lit)
		} else if u.hover == (widget{onChoice, stage}) {
			c.Rounded(r, u.px(4), raised)
		}
		if stage == u.Stage {
			colour = accent
		}
		c.Text(u.padded(r), paint.Left, u.fonts.body, colour, u.Stages[stage])
	}
}
