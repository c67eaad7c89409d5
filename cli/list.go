package cli

import (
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
		Use:   "list [NAME...]",
		Short: "List the pipelines, with their inputs, outputs and parameters",
		RunE: verb(func(cmd *cobra.Command, names []string) error {
			picked, err := entries.pick(names...)
			if err != nil {
				return err
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for i, e := range picked {
				if i > 0 {
					fmt.Fprintln(w)
				}
				if err := describe(w, e); err != nil {
					return fmt.Errorf("%s: %w", e.Name, err)
				}
			}
			return w.Flush()
		}),
	}
}

func describe(w io.Writer, e Entry) error {
	prog, err := e.build(nil)
	if err != nil {
		return err
	}
	p, err := prog.Unscheduled().Compile(lux.Options{Target: "eval"}) // the one target that every machine has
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
	for _, c := range prog.choices {
		fmt.Fprintf(w, "  choice\t%s\t%s\t%s: %s\n", c.name, c.kind, c.help, c.values)
	}
	params := prog.Params()
	slices.SortFunc(params, func(a, b lux.ParamInfo) int { return strings.Compare(a.Name, b.Name) })
	for _, param := range params {
		kind, values := param.Type.String(), "default "+param.Default
		if param.Len > 0 {
			kind = fmt.Sprintf("[%d]%s", param.Len, kind)
		}
		if param.Min != "" {
			values += fmt.Sprintf(", from %s to %s", param.Min, param.Max)
		}
		if !slices.ContainsFunc(p.Params(), func(other lux.ParamInfo) bool { return other.Name == param.Name }) {
			values += "; only in a stream"
		}
		fmt.Fprintf(w, "  param\t%s\t%s\t%s\n", param.Name, kind, values)
	}
	return nil
}
