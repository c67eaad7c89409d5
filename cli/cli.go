// Package cli is the lux command, for any set of pipelines:
//
//	func main() {
//		cli.Main(cli.Entry{Name: "vignette", Summary: "darken the corners", Program: vignette})
//	}
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// The exit statuses other than 0.
const (
	statusFailure     = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// A Command is some entries, and the window in which they can be shown.
type Command struct {
	Entries []Entry
	// NewWindow is cliwindow.New, from package preview/cliwindow. If it is nil, the
	// program needs no cgo, and the verbs that need a window say how to get one.
	NewWindow func(View) (Window, error)
	// Version is what --version prints. The default is that of the program's main module.
	Version string
}

// Main runs the process's command line over the entries, with no window, and exits.
func Main(entries ...Entry) { Command{Entries: entries}.Main() }

// Main runs the process's command line, and exits. It must be called on the main goroutine.
func (c Command) Main() {
	log.SetFlags(0) // the library's warnings are messages for the user here
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal kills
	os.Exit(c.Run(context.WithValue(ctx, ownProcess{}, true), os.Args, os.Stdout, os.Stderr))
}

// Run is [Main] for a given command line, whose first word is the program's name. It returns
// the exit status: 1 for a failure, 2 for a mistake in usage, and 130 if ctx was cancelled.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, entries ...Entry) int {
	return Command{Entries: entries}.Run(ctx, args, stdout, stderr)
}

// Run is the function [Run], with the command's window.
func (c Command) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot(strings.TrimSuffix(filepath.Base(args[0]), ".exe"), c)
	root.SetArgs(args[1:])
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	_, failed := errors.AsType[failureError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintf(stderr, "%s: interrupted\n", root.Name())
		return statusInterrupted
	case failed:
		fmt.Fprintf(stderr, "%s: %v\n", root.Name(), err)
		return statusFailure
	}
	fmt.Fprintf(stderr, "%s: %s (see '%s --help')\n", root.Name(), strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
	return statusUsage
}

func newRoot(name string, c Command) *cobra.Command {
	entries := catalog(c.Entries)
	root := &cobra.Command{
		Use:           name,
		Short:         "Run and measure image pipelines on GPUs and CPUs",
		Version:       c.version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(devicesCommand(), listCommand(entries), runCommand(entries), streamCommand(c), viewCommand(c), camerasCommand(),
		benchCommand(entries), tuneCommand(entries), explainCommand(entries), checkCommand(entries), genCommand(entries))
	addHelp(root, entries)
	addCompletion(root, entries)
	return root
}
