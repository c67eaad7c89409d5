package schedule

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/ir"
)

// A Script writes directives as a Go function that adds them to a schedule.
type Script struct {
	declarations, body []string
	// stages, sources and vars hold the Go expressions of those that can be named.
	stages  map[*ir.Stage]string
	sources map[*ir.Func]string
	vars    map[*ir.Var]string
	// known has the names of the algorithm's own Vars.
	known       map[*ir.Var]string
	identifiers Numbering
	// unused has the line of the body that sets each variable that no other has read so far.
	unused map[string]int
}

// NewScript starts a script for an algorithm.
func NewScript(names *Names) *Script {
	sc := &Script{
		stages: map[*ir.Stage]string{}, sources: map[*ir.Func]string{}, vars: map[*ir.Var]string{}, known: map[*ir.Var]string{},
		identifiers: Numbering{"s": 1, "n": 1, "outputs": 1, "schedule": 1, "lux": 1}, unused: map[string]int{},
	}
	for name, def := range names.stages {
		sc.stages[def] = fmt.Sprintf("n.Stage(%q)", name)
	}
	for name, f := range names.sources {
		sc.sources[f] = fmt.Sprintf("n.Source(%q)", name)
	}
	for name, v := range names.vars {
		sc.known[v] = name
	}
	return sc
}

const heading = `// completeSchedule adds to s, for Options.Schedule. It takes the outputs in the order in which they are compiled.
func completeSchedule(s *schedule.Schedule, outputs ...lux.Output) *schedule.Schedule {
`

// String gives the function, as gofmt would have it.
func (sc *Script) String() string {
	body := slices.Clone(sc.body)
	for name, line := range sc.unused {
		body[line] = strings.TrimPrefix(body[line], name+" := ")
	}
	var lines []string
	if slices.ContainsFunc(body, func(line string) bool { return line != "" && !strings.HasPrefix(line, "//") }) {
		lines = append(lines, "n := schedule.NamesOf(outputs...)")
	} else if len(body) > 0 {
		body = body[1:]
	}
	text := strings.Builder{}
	for _, line := range slices.Concat(lines, sc.declarations, body, []string{"return s"}) {
		if line != "" {
			text.WriteByte('\t')
		}
		text.WriteString(line + "\n")
	}
	return heading + text.String() + "}\n"
}

// stage gives the Go expression of a stage that is used.
func (sc *Script) stage(def *ir.Stage) string {
	holder, _, _ := strings.Cut(sc.stages[def], ".")
	delete(sc.unused, holder)
	return sc.stages[def]
}

// assign adds a statement that sets a variable.
func (sc *Script) assign(name, value string) {
	sc.unused[name], sc.body = len(sc.body), append(sc.body, name+" := "+value)
}

// Comment adds a line of text.
func (sc *Script) Comment(text string) {
	quoted := strconv.Quote(text) // so that a name cannot end the line
	sc.body = append(sc.body, "", "// "+quoted[1:len(quoted)-1])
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
		sc.declarations = append(sc.declarations, sc.vars[v]+" := "+value)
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
	if slices.ContainsFunc(directives, func(d directive) bool { return d.consumer != nil && sc.stages[d.consumer] == "" }) {
		return
	}
	chain := ""
	statement := func() string {
		return fmt.Sprintf("s.%s(%s)%s", map[bool]string{false: "Func", true: "Update"}[def.Update], sc.stage(def), chain)
	}
	for _, d := range directives {
		if chain += sc.call(d); d.name == "RFactor" {
			name := sc.identifier("partial")
			sc.assign(name, statement())
			sc.stages[d.partial.first], sc.stages[d.partial.update], chain = name, name+".Update()", ""
		} else if d.parts != nil {
			name := sc.identifier("parts")
			sc.assign(name, statement())
			for i, part := range d.parts.stages {
				sc.stages[part] = fmt.Sprintf("%s.Stage(%d)", name, i)
			}
			chain = ""
		}
	}
	if chain != "" {
		sc.body = append(sc.body, statement())
	}
}

// purposes say why package auto rewrites a graph.
var purposes = map[verb]string{
	separate:      "Stencils are taken one dimension at a time.",
	inBlocks:      "Long windows are made of blocks, which neighbours share.",
	tabulate:      "Costly functions of a small integer become tables.",
	rfactor:       "Long reductions are cut into blocks, for parallelism or for accuracy.",
	parallelScan:  "Long scans are cut into blocks, for parallelism.",
	narrow:        "Integers take as few bits as their values allow.",
	narrowStorage: "Integers are stored in as few bits as their values allow.",
}

// AddAll is Add for every definition of a schedule that rewrites the graph, with a comment for each kind of rewrite.
func (sc *Script) AddAll(s *Schedule) {
	last := ""
	for _, st := range s.stages {
		if n := len(st.directives); n > 0 && purposes[st.directives[n-1].verb] != last {
			last = purposes[st.directives[n-1].verb]
			sc.Comment(last)
		}
		sc.Add(s, nil, st.def)
	}
}

// AddWrapper writes the call that made a wrapper for one stage, which reads its source directly.
func (sc *Script) AddWrapper(c *Copy) {
	if sc.sources[c.source] == "" || sc.stages[c.readers[0]] == "" {
		return
	}
	name, args := sc.identifier("wrapper"), []string{sc.sources[c.source]}
	for _, v := range c.vars {
		args = append(args, sc.variable(v))
	}
	sc.assign(name, fmt.Sprintf("s.Wrapper(%s).For(%s)", strings.Join(args, ", "), sc.stage(c.readers[0])))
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
		args = append(args, sc.stage(d.consumer))
	case d.source != nil:
		args = append(args, sc.sources[d.source])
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
