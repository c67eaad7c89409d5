package plan

import (
	"context"
	"sync/atomic"
)

// An alarm is the word that tells host kernels to stop. It follows one context after another.
type alarm struct {
	word   *atomic.Int32
	done   <-chan struct{}
	unhook func() bool
}

// silence is the word of runs that cannot be cancelled.
var silence atomic.Int32

// follow gives a word that is set when ctx ends. Run after run with one context allocates nothing.
func (a *alarm) follow(ctx context.Context) *atomic.Int32 {
	done := ctx.Done()
	if done == nil {
		return &silence
	}
	if done != a.done {
		a.free()
		word := new(atomic.Int32)
		*a = alarm{word, done, context.AfterFunc(ctx, func() { word.Store(1) })}
	}
	return a.word
}

func (a *alarm) free() {
	if a.unhook != nil {
		a.unhook()
	}
	*a = alarm{}
}
