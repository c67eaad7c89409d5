package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/conformance"
)

func misbehaving() (cases []conformance.Case) {
	add := func(name string, run func() error) {
		cases = append(cases, conformance.Case{Name: name, Run: func(context.Context, lux.Options) ([]string, error) { return nil, run() }})
	}
	add("wrong", func() error { return errors.New(strings.Repeat("1 + 1 is 3\n", 19) + "and so on") })
	add("panics", func() error { panic("oh") })
	add("crashes", func() error {
		fmt.Fprintln(os.Stderr, "the driver's last words")
		os.Exit(3)
		return nil
	})
	add("hangs", func() error {
		time.Sleep(time.Hour)
		return nil
	})
	add("lacks", func() error { return conformance.ErrLacking })
	add("chatters", func() error {
		_, err := fmt.Print("a driver's {warning}")
		return err
	})
	return cases
}

func TestMain(m *testing.M) {
	groups = []conformance.Group{{Name: "bad", Cases: misbehaving}}
	if os.Args[len(os.Args)-1] == "serve" {
		if err := (Suite{Target: "eval"}).Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

func TestNoCaseHidesAnother(t *testing.T) {
	t.Parallel() // it mostly waits
	outcomes, err := Suite{Worker: []string{buffer.Must(os.Executable()), "serve"}, Patience: 5 * time.Second}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	if failures, err := Summarize(&report, outcomes); failures != 4 || err != nil {
		t.Errorf("%d cases failed (%v), want 4", failures, err)
	}
	for _, want := range []string{
		"bad    1       4       1\n", "FAILED bad/wrong\n  1 + 1 is 3\n", "and 12 more line(s)", "FAILED bad/panics\n  internal error: oh\n",
		"FAILED bad/crashes\n  it crashed (exit status 3)\n  the driver's last words\n", "FAILED bad/hangs\n  it did not end within 5s\n",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &report)
		}
	}
}
