package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/profile"
)

// The kinds of span that the command adds to a run's own.
const (
	spanDecode  profile.Kind = "decode"
	spanConvert profile.Kind = "convert"
	spanWarmUp  profile.Kind = "warm-up run"
	spanEncode  profile.Kind = "encode"
)

// warmUp runs new code once unrecorded, as a driver may compile only then, and memory is mapped when first touched.
// It does not if the user could tell.
func (w *workshop) warmUp(ctx context.Context, p *lux.Pipeline, args []lux.Arg) (err error) {
	if start := w.profile.Now(); !p.HasEffects() {
		err = p.Run(ctx, args...)
		w.profile.Since(start, spanWarmUp, "")
	}
	stages, _ := p.Stages(args...) // with no schedule, there is nothing to note
	for _, s := range stages {
		if s.Place == lux.Stored && !slices.ContainsFunc(stages, func(other lux.Stage) bool {
			return other.Place == lux.Stored && other.Name == s.Name && other.ID != s.ID
		}) {
			w.profile.Note(s.Name, includes(stages, s))
		}
	}
	return err
}

// includes names the stages that the kernels of a stored one compute too.
func includes(stages []lux.Stage, stored lux.Stage) string {
	const most = 4
	var names []string
	for _, s := range slices.Backward(stages) {
		if s.ID != stored.ID && slices.Contains(s.Within, stored.ID) && !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf("with %s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return "with " + strings.Join(names, ", ")
}

// download brings the outputs to the host, which encoding would otherwise do in its own time.
func (w *workshop) download(p *lux.Pipeline, outputs []*buffer.Untyped) error {
	if w.profile == nil || p.Device() == nil {
		return nil
	}
	for i, out := range p.Outputs() {
		start := w.profile.Now()
		if err := outputs[i].Borrow(func(buffer.Loan[byte]) error { return nil }); err != nil {
			return err
		}
		w.profile.Since(start, profile.Download, out.Name)
	}
	return nil
}

// report writes the table and the trace, as they were asked for.
func (w *workshop) report(out io.Writer) error {
	if w.table {
		if err := w.profile.WriteTable(out); err != nil {
			return err
		}
	}
	if w.trace == "" {
		return nil
	}
	return wholefile.Error("write", w.trace, wholefile.Write(w.trace, w.profile.WriteTrace))
}
