package schedule

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"

	"github.com/lux/lux/ir"
)

// A Script writes directives as the Go statements that add them to a schedule s, given the Names n.
type Script struct {
	declarations, body strings.Builder
	// stages and vars hold the Go expressions of those that can be named.
	stages map[*ir.Stage]string
	vars   map[*ir.Var]string
	// known has the names of the algorithm's own Vars.
	known       map[*ir.Var]string
	identifiers Numbering
}

// NewScript starts a script for an algorithm.
func NewScript(names *Names) *Script {
	sc := &Script{
		stages: map[*ir.Stage]string{}, vars: map[*ir.Var]string{}, known: map[*ir.Var]string{},
		identifiers: Numbering{"s": 1, "n": 1, "schedule": 1, "lux": 1},
	}
	for name, def := range names.stages {
		sc.stages[def] = fmt.Sprintf("n.Stage(%q)", name)
	}
	for name, v := range names.vars {
		sc.known[v] = name
	}
	return sc
}

func (sc *Script) String() string { return sc.declarations.String() + sc.body.String() }

// Comment adds a line of text.
func (sc *Script) Comment(text string) {
	quoted := strconv.Quote(text) // so that a name cannot end the line
	fmt.Fprintf(&sc.body, "\n// %s\n", quoted[1:len(quoted)-1])
}

// identifier makes a Go name of any text.
func (sc *Script) identifier(text string) string {
	if !token.IsIdentifier(text) || text == "_" {
		text = "v"
	}
	for {
		if name := strings.Replace(sc.identifiers.Next(text), "#", "", 1); name == text || sc.identifiers.Next(name) == name {
			return name
		}
	}
}

func (sc *Script) variable(v *ir.Var) string {
	if sc.vars[v] == "" {
		value := fmt.Sprintf("lux.NewVar(%q)", v.Name)
		if name, ok := sc.known[v]; ok {
			value = fmt.Sprintf("n.Var(%q)", name)
		}
		sc.vars[v] = sc.identifier(v.Name)
		fmt.Fprintf(&sc.declarations, "%s := %s\n", sc.vars[v], value)
	}
	return sc.vars[v]
}

// Add writes the directives that s has for def and that earlier, which may be nil, has not. They must
// be among those that package auto uses. A stage that no name reaches is left out, and so left open.
func (sc *Script) Add(s, earlier *Schedule, def *ir.Stage) {
	st := s.find(def)
	if st == nil || sc.stages[def] == "" {
		return
	}
	directives := st.directives
	if old := earlier.find(def); old != nil {
		directives = directives[len(old.directives):]
	}
	chain := ""
	flush := func(assignment string) {
		if chain != "" {
			fmt.Fprintf(&sc.body, "%ss.%s(%s)%s\n", assignment, map[bool]string{false: "Func", true: "Update"}[def.Update], sc.stages[def], chain)
		}
		chain = ""
	}
	for _, d := range directives {
		if chain += sc.call(d); d.name == "RFactor" {
			name := sc.identifier("partial")
			sc.stages[d.partial.first], sc.stages[d.partial.update] = name, name+".Update()"
			flush(name + " := ")
		}
	}
	flush("")
}

// AddAll is Add for every definition.
func (sc *Script) AddAll(s *Schedule) {
	for _, st := range s.stages {
		sc.Add(s, nil, st.def)
	}
}

// AddWrapper writes the call that made a wrapper for one stage, which reads its source directly.
func (sc *Script) AddWrapper(c *Copy) {
	name, reader := sc.identifier("wrapper"), sc.stages[c.readers[0]]
	source := strings.Replace(strings.TrimSuffix(reader, ")"), "Stage", "Source", 1) + fmt.Sprintf(", %q)", c.source.Name)
	args := []string{source}
	for _, v := range c.vars {
		args = append(args, sc.variable(v))
	}
	fmt.Fprintf(&sc.body, "%s := s.Wrapper(%s).For(%s)\n", name, strings.Join(args, ", "), reader)
	sc.stages[c.IRStage()] = name
}

func (sc *Script) call(d directive) string {
	var args []string
	vars, strip := d.vars, d.name == "Vectorize" || d.name == "Unroll"
	switch {
	case strip && d.verb != split, d.verb == reorder && len(vars) < 2:
		return ""
	case strip:
		vars = vars[:1]
	case d.consumer != nil:
		args = append(args, sc.stages[d.consumer])
	}
	for _, v := range vars {
		args = append(args, sc.variable(v))
	}
	switch {
	case d.verb == tail:
		args = append(args, "schedule."+[]string{Guard: "Guard", Predicate: "Predicate", ShiftInwards: "ShiftInwards", RoundUp: "RoundUp"}[d.number])
	case d.number != 0:
		args = append(args, strconv.Itoa(d.number))
	}
	return fmt.Sprintf(".%s(%s)", d.name, strings.Join(args, ", "))
}
