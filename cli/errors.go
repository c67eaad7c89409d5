package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// A failureError is an error in doing what was asked. Cobra's own errors have no
// type, so it is the failures that are marked, and all else is a mistake in usage.
type failureError struct{ error }

// A usageError is a mistake in the command line that only a verb can see.
type usageError struct{ error }

type action = func(cmd *cobra.Command, args []string) error

// verb marks what goes wrong in act as a failure.
func verb(act action) action {
	return func(cmd *cobra.Command, args []string) error {
		err := guard(func() error { return act(cmd, args) })
		if _, usage := errors.AsType[usageError](err); err == nil || usage {
			return err
		}
		return failureError{err}
	}
}

// guard turns a panic into an error, which has the stack only for those who ask.
func guard(work func() error) (err error) {
	defer func() {
		switch cause := recover(); {
		case cause == nil:
		case cmp.Or(os.Getenv("GOTRACEBACK"), "none") != "none":
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		default:
			err = fmt.Errorf("internal error: %v (set GOTRACEBACK=1 to see where)", cause)
		}
	}()
	return work()
}

// abandonable returns as soon as ctx is cancelled, even from a decoder or a compiler
// that cannot be interrupted. Work may then outlive it, so it must not print or write files.
func abandonable(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- guard(work) }()
	select {
	case err := <-done:
		return errors.Join(err, ctx.Err())
	case <-ctx.Done():
		return ctx.Err()
	}
}
