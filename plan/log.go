package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/lux/lux/ir"
)

// printWords is the room that one run has for what it prints.
const printWords = 1 << 18

// A Log lays out the memory, of uint32, in which a run's kernels leave their reports.
// Failures and prints each have a Part. A record is the number of its site, from 1,
// and then each value in one word, or in two with the lower first.
type Log struct {
	sites            []*ir.Expr // an OpReport for each
	numbers          map[*ir.Var]uint32
	failures, prints Part
}

// A Part of a Log is a count of the words claimed, and then room for Capacity of them.
type Part struct{ Start, Capacity int }

// NewLog makes the layout for some OpReports. Those with the same Var share a site.
func NewLog(reports []*ir.Expr) *Log {
	l := &Log{numbers: map[*ir.Var]uint32{}}
	for _, e := range reports {
		if l.numbers[e.Var] != 0 {
			continue
		}
		l.sites = append(l.sites, outline(e))
		l.numbers[e.Var] = uint32(len(l.sites))
		if !e.Prints() {
			// Only the first failure is wanted, whichever that is.
			l.failures.Capacity = max(l.failures.Capacity, recordWords(e))
		} else {
			l.prints.Capacity = printWords
		}
	}
	l.prints.Start = 1 + l.failures.Capacity
	return l
}

// outline is a report without the formulas of its operands.
func outline(report *ir.Expr) *ir.Expr {
	return report.With(ir.MapExprs(report.Args, func(e *ir.Expr) *ir.Expr { return ir.Const(e.Type, 0) })...)
}

// Reports gives what NewLog needs to make the same layout again.
func (l *Log) Reports() []*ir.Expr { return l.sites }

// Tend gives a Routine that has a LogDuty its Run, and returns it.
func Tend(r *ir.Routine) *ir.Routine {
	duty, l := r.Log, NewLog(r.Log.Reports)
	r.Run = func(ctx context.Context, arrays []ir.Array, scalars []uint64) error {
		last := len(arrays) - 1
		memory := unsafe.Slice((*uint32)(arrays[last].Data), arrays[last].Dims[0].Extent)
		switch {
		case duty.Clears:
			clear(memory)
			return nil
		case duty.Guards != nil:
			return l.Guard(ctx, memory, func() error { return duty.Guards.Run(ctx, arrays[:last], scalars) })
		}
		return l.Decode(ctx, memory)
	}
	return r
}

// WordsOf is the number of words that a value of type t takes in a record.
func WordsOf(t ir.Type) int { return (t.Bytes() + 3) / 4 }

func recordWords(report *ir.Expr) int {
	words := 1
	for _, value := range report.Args[2:] {
		words += WordsOf(value.Type)
	}
	return words
}

// Words is the size of the memory, which must be zero when a run starts.
func (l *Log) Words() int { return l.prints.Start + 1 + l.prints.Capacity }

// Site gives the part to which a report goes, and the first word of its records.
func (l *Log) Site(report *ir.Expr) (Part, uint32) {
	if report.Bits == 1 {
		return l.failures, l.numbers[report.Var]
	}
	return l.prints, l.numbers[report.Var]
}

// Append adds a record, as a kernel would.
func (l *Log) Append(memory []uint32, report *ir.Expr, values []uint64) {
	part, number := l.Site(report)
	used := int(memory[part.Start])
	if used > part.Capacity {
		return
	}
	if memory[part.Start] += uint32(recordWords(report)); int(memory[part.Start]) > part.Capacity {
		return
	}
	record := []uint32{number}
	for i, value := range report.Args[2:] {
		for word := range WordsOf(value.Type) {
			record = append(record, uint32(values[i]>>(32*word)))
		}
	}
	copy(memory[part.Start+1+used:], record)
}

// A RequireError is a requirement that did not hold at some point of a run.
type RequireError struct {
	Pos     ir.Pos
	Message string
	// Values are the ones that the requirement lists, at one such point.
	Values []string
}

func (e *RequireError) Error() string { return line(e.Pos, e.Message, e.Values) }

func line(pos ir.Pos, text string, values []string) string {
	if text != "" && len(values) > 0 {
		text += ": "
	}
	return pos.String() + ": " + text + strings.Join(values, ", ")
}

// Decode prints what a run has printed, through the Printer of ctx, and returns its failure.
func (l *Log) Decode(ctx context.Context, memory []uint32) (err error) {
	l.each(memory, l.failures, func(site *ir.Var, values []string) {
		if err == nil {
			err = &RequireError{site.Pos, site.Name, values}
		}
	})
	var text strings.Builder
	l.each(memory, l.prints, func(site *ir.Var, values []string) { text.WriteString(line(site.Pos, site.Name, values) + "\n") })
	if int(memory[l.prints.Start]) > l.prints.Capacity {
		text.WriteString("lux: the rest of this run's prints were dropped; print fewer points with lux.PrintWhen\n")
	}
	if print, ok := ctx.Value(printerKey{}).(Printer); ok && text.Len() > 0 {
		if failed := print(text.String()); failed != nil {
			return errors.Join(err, fmt.Errorf("printing: %w", failed))
		}
	}
	return err
}

// Guard calls a stage of the user's Go code, unless a requirement has failed already.
// A run that ends here still prints what it has so far.
func (l *Log) Guard(ctx context.Context, memory []uint32, stage func() error) error {
	if memory[l.failures.Start] != 0 {
		return l.Decode(ctx, memory)
	}
	err := stage()
	if err != nil {
		err = errors.Join(err, l.Decode(ctx, memory))
	}
	return err
}

// each visits the records of a part. A zero marks the room that one did not fit.
func (l *Log) each(memory []uint32, part Part, visit func(site *ir.Var, values []string)) {
	words := memory[part.Start+1:][:min(int(memory[part.Start]), part.Capacity)]
	for len(words) > 0 && words[0] != 0 {
		report := l.sites[words[0]-1]
		var values []string
		words = words[1:]
		for _, value := range report.Args[2:] {
			var bits uint64
			for word := range WordsOf(value.Type) {
				bits, words = bits|uint64(words[0])<<(32*word), words[1:]
			}
			values = append(values, value.Type.Format(value.Type.Wrap(bits)))
		}
		visit(report.Var, values)
	}
}

// A Printer takes all the lines that one run has printed.
type Printer func(lines string) error

type printerKey struct{}

// WithPrinter gives the context for a run that prints. It does so once, however many stages fail side by side.
func WithPrinter(ctx context.Context, print Printer) context.Context {
	var once sync.Once
	return context.WithValue(ctx, printerKey{}, Printer(func(lines string) (err error) {
		once.Do(func() { err = print(lines) })
		return err
	}))
}
