// Package pipe makes reads and writes that would block end with a context.
package pipe

import (
	"context"
	"io"
	"os"
	"sync"
)

// A Guard interrupts a call whose context is cancelled. It allocates only when the context is a new one.
type Guard struct {
	// Interrupt makes the call return.
	Interrupt func()

	mutex   sync.Mutex
	watched <-chan struct{}
	stop    func() bool
	busy    bool
}

// Do makes the call, unless ctx has ended. If it fails once ctx has, the error is ctx's.
func (g *Guard) Do(ctx context.Context, call func() error) error {
	g.begin(ctx)
	err := ctx.Err()
	if err == nil {
		err = call()
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.busy = false; err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (g *Guard) begin(ctx context.Context) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.busy = true; ctx.Done() == g.watched {
		return
	}
	g.Release()
	done := ctx.Done()
	g.watched, g.stop = done, context.AfterFunc(ctx, func() {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		if g.busy && g.watched == done {
			g.Interrupt()
		}
	})
}

// Release stops watching the last context.
func (g *Guard) Release() {
	if g.stop != nil {
		g.stop()
	}
}

// Borrow gives an end to use in place of a caller's reader or writer, and the function that
// gives it back. If that is a pipe, giving it back makes a blocked call return.
func Borrow[T any](end T) (borrowed T, giveBack func()) {
	if file, ok := any(end).(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
			if twin, restore, err := duplicate(file); err == nil {
				Enlarge(twin, Largest)
				return any(twin).(T), sync.OnceFunc(func() { twin.Close(); restore() })
			}
		}
	}
	return end, func() {}
}

// Largest is the size of pipe that Linux lets anyone have.
const Largest = 1 << 20

// Open opens a file. A named pipe waits for its other end, but only as long as ctx.
func Open(ctx context.Context, path string, flag int) (*os.File, error) {
	var file *os.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = os.OpenFile(path, flag, 0)
		select {
		case opened <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-opened:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A Replay copies a reader to one writer, and then from the start again to another.
type Replay struct {
	mutex sync.Mutex
	out   io.WriteCloser
	kept  []byte
	again bool
	ended bool
}

// NewReplay starts the first copy. Each writer is closed when its copy ends.
func NewReplay(in io.Reader, first io.WriteCloser) *Replay {
	r := &Replay{out: first}
	go func() {
		_, _ = io.Copy(r, struct{ io.Reader }{in}) // the other end sees a stream that stops short
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.ended = true
		r.out.Close()
	}()
	return r
}

func (r *Replay) Write(data []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	n, err := r.out.Write(data)
	if r.again {
		return n, err
	}
	r.kept = append(r.kept, data...)
	return len(data), nil // the first reader leaves when it has seen enough
}

// Again starts the second copy. The first's reader must have left.
func (r *Replay) Again(second io.WriteCloser) {
	r.mutex.Lock()
	go func() {
		defer r.mutex.Unlock()
		r.out.Close()
		_, err := second.Write(r.kept)
		if r.out, r.kept, r.again = second, nil, true; r.ended || err != nil {
			second.Close()
		}
	}()
}
