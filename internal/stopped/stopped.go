// Package stopped tells the failures of some work from its being told to stop.
package stopped

import (
	"context"
	"errors"
)

// Besides gives what else went wrong in work that was cancelled, such as a full disk, or nil.
func Besides(err error) (others error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			others = errors.Join(others, Besides(part))
		}
		return others
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
