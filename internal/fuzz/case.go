package fuzz

import (
	"fmt"
	"go/format"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A line is one Go statement of a case.
type line struct {
	// names are what it declares.
	names []string
	term  *term
	// about lists the Funcs that it changes. It is kept for as long as they are.
	about []string
	// directs says that it is part of the schedule, which keeps no Func alive.
	directs bool
	// scaffold says that it declares a Var or the like, which a schedule does keep alive.
	scaffold bool
	// needed says that without it the Funcs that it is about would have no defined value.
	needed bool
	// output, if not nil, says that the Func it declares could be an output of that rank.
	output *int
}

// A testCase is an algorithm, a schedule, and how to run them.
type testCase struct {
	lines   []line
	outputs []string
	setup   Setup
}

// scheduleName is the variable that holds a case's schedule.
const scheduleName = "s"

var identifier = regexp.MustCompile(`[.\w"]+`)

// mentions lists the variables that t could be naming.
func (t *term) mentions() (names []string) {
	t.walk(func(t *term) {
		for _, word := range identifier.FindAllString(t.form, -1) {
			name, _, _ := strings.Cut(word, ".")
			names = append(names, name)
		}
	})
	return names
}

// pruned is c without the lines that its outputs do not need, or that name something which is gone.
func (c testCase) pruned() testCase {
	live := map[string]bool{}
	isLive := func(name string) bool { return live[name] }
	for _, name := range c.outputs {
		live[name] = true
	}
	wanted := func(l line) bool { return slices.ContainsFunc(slices.Concat(l.names, l.about), isLive) }
	for count := -1; count != len(live); {
		count = len(live)
		for _, l := range slices.Backward(c.lines) {
			if !l.directs && wanted(l) {
				for _, name := range slices.Concat(l.names, l.term.mentions()) {
					live[name] = true
				}
			}
		}
	}
	return c.without(func(l line) bool { return !l.directs && !l.scaffold && !wanted(l) }).tidied()
}

// without is c less the lines that match, and those that then name something which is gone.
func (c testCase) without(match func(line) bool) testCase {
	gone := map[string]bool{}
	c.lines = slices.DeleteFunc(slices.Clone(c.lines), func(l line) bool {
		if !match(l) && !slices.ContainsFunc(l.term.mentions(), func(name string) bool { return gone[name] }) {
			return false
		}
		for _, name := range l.names {
			gone[name] = true
		}
		return true
	})
	c.outputs = slices.DeleteFunc(slices.Clone(c.outputs), func(name string) bool { return gone[name] })
	return c
}

// tidied is c without the Vars, shapes and values that nothing names.
func (c testCase) tidied() testCase {
	used := c.used()
	c.lines = slices.DeleteFunc(slices.Clone(c.lines), func(l line) bool {
		return l.scaffold && !slices.ContainsFunc(l.names, func(name string) bool { return used[name] })
	})
	c.setup = c.setup.clone()
	for _, run := range c.setup.Runs {
		maps.DeleteFunc(run.Shapes, func(name string, _ Shape) bool { return !used[name] })
		maps.DeleteFunc(run.Params, func(name, _ string) bool { return !used[name] })
	}
	return c
}

func (c testCase) used() map[string]bool {
	used := map[string]bool{}
	for _, name := range c.outputs {
		used[name] = true
	}
	for _, l := range c.lines {
		for _, name := range l.term.mentions() {
			used[name] = true
		}
	}
	return used
}

// source is the statements that build the algorithm and the schedule.
func (c testCase) source() string {
	var b strings.Builder
	used := c.used()
	b.WriteString(scheduleName + " := schedule.New()\n")
	for _, l := range c.lines {
		names := slices.Clone(l.names)
		for i, name := range names {
			if !used[name] {
				names[i] = "_"
			}
		}
		if slices.ContainsFunc(names, func(name string) bool { return name != "_" }) {
			b.WriteString(strings.Join(names, ", ") + " := ")
		}
		l.term.write(&b)
		b.WriteByte('\n')
	}
	return b.String()
}

const testFile = `package fuzz_test

import (
"testing"

"github.com/lux/lux"
"github.com/lux/lux/internal/fuzz"
"github.com/lux/lux/schedule"
)

func %s(t *testing.T) {
%ssetup := %#v
if err := fuzz.Compare(setup, %s, %s); err != nil {
t.Fatal(err)
}
}
`

// goTest is a file with a test that runs c.
func (c testCase) goTest(name string) string {
	file := fmt.Sprintf(testFile, name, c.source(), c.setup, scheduleName, strings.Join(c.outputs, ", "))
	if tidy, err := format.Source([]byte(file)); err == nil {
		return string(tidy)
	}
	return file
}
