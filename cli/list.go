package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
)

func listCommand(entries catalog) *cobra.Command {
	return &cobra.Command{
		Use:   "list [NAME|GROUP...]",
		Short: "List the pipelines, or describe some with their inputs, outputs and parameters",
		RunE: verb(func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				return entries.listed().summarize(cmd.OutOrStdout(), cmd.CommandPath())
			}
			var picked catalog
			for _, name := range names {
				found, err := entries.pick(name)
				if err != nil {
					found = entries.group(name)
				}
				if picked = append(picked, found...); len(found) == 0 {
					return err
				}
			}
			return picked.describe(cmd.OutOrStdout())
		}),
	}
}

func (c catalog) group(name string) catalog {
	return slices.DeleteFunc(slices.Clone(c), func(e Entry) bool { return !strings.EqualFold(e.Group, name) })
}

// groups are in the order of their first entries.
func (c catalog) groups() (names []string) {
	for _, e := range c {
		if !slices.Contains(names, e.Group) {
			names = append(names, e.Group)
		}
	}
	return names
}

// summarize gives each entry a line, and another for the names that --set takes.
func (c catalog) summarize(out io.Writer, command string) error {
	buffered := bufio.NewWriter(out) // so that an error comes alone
	w := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, group := range c.groups() {
		fmt.Fprintf(w, "%s:\n", cmp.Or(group, "pipelines"))
		for _, e := range c.group(group) {
			b, err := e.build(nil)
			if err != nil {
				return fmt.Errorf("%s: %w", e.Name, err)
			}
			fmt.Fprintf(w, "  %s\t%s\n", e.Name, e.Summary)
			if settable := b.settable(); len(settable) > 0 {
				fmt.Fprintf(w, "\t  --set %s\n", strings.Join(namesOf(settable, func(c choice) string { return c.name }), ", "))
			}
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "'%s NAME' gives a pipeline's inputs, and its parameters' defaults and ranges.\n", command)
	return cmp.Or(w.Flush(), buffered.Flush())
}

func (c catalog) describe(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for i, e := range c {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := e.describe(w); err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return w.Flush()
}

func (e Entry) describe(w io.Writer) error {
	b, err := e.build(nil)
	if err != nil {
		return err
	}
	p, err := b.Unscheduled().Compile(lux.Options{Target: "eval"}) // the one target that every machine has
	if err != nil {
		return err
	}
	defer p.Close()
	fmt.Fprintf(w, "%s: %s\n", e.Name, e.Summary)
	for _, in := range p.Inputs() {
		fmt.Fprintf(w, "  input\t%s\t%v\t%d dimensions\n", in.Name, in.Type, in.Rank)
	}
	for _, out := range p.Outputs() {
		fmt.Fprintf(w, "  output\t%s\t%v\t%d dimensions\n", out.Name, out.Type, out.Rank)
	}
	inStill := namesOf(p.Params(), func(p lux.ParamInfo) string { return p.Name })
	for i, c := range b.settable() {
		role := "param"
		switch {
		case i < len(b.choices):
			role = "choice"
		case !slices.Contains(inStill, c.name):
			c.values += "; only in a stream"
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", role, c.name, c.kind, c.about())
	}
	return nil
}

func (c choice) about() string {
	if c.help == "" {
		return c.values
	}
	return c.help + " (" + c.values + ")"
}

// settable lists what --set takes: the choices, and then the parameters in the same form.
func (b built) settable() []choice {
	list, params := slices.Clone(b.choices), b.Params()
	slices.SortFunc(params, func(a, b lux.ParamInfo) int { return strings.Compare(a.Name, b.Name) })
	for _, param := range params {
		c := choice{name: param.Name, kind: param.Type.String(), values: "default " + param.Default}
		if param.Len > 0 {
			c.kind = fmt.Sprintf("[%d]%s", param.Len, c.kind)
		} else if param.Type.IsBool() {
			c.options = []string{"true", "false"}
		}
		if param.Min != "" {
			c.values += fmt.Sprintf(", from %s to %s", param.Min, param.Max)
		}
		list = append(list, c)
	}
	return list
}
