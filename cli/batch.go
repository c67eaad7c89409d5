package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lux/lux/internal/printable"
	"github.com/lux/lux/media"
)

// pixelsInFlight bounds a batch's memory, however many processors there are. A job with more runs alone.
const pixelsInFlight = 64_000_000

// pixelsToCollect is the size of a job beside which a collection takes no time.
const pixelsToCollect = 4_000_000

// runBatch does all the jobs, whatever becomes of any one, and lists those that fail.
func (r *request) runBatch(ctx context.Context, log io.Writer, w *workshop, jobs []job) error {
	start, errs := time.Now(), make([]error, len(jobs))
	progress := newBatchProgress(log, len(jobs))
	var workers errgroup.Group
	workers.SetLimit(cmp.Or(r.workers, runtime.GOMAXPROCS(0)+1))
	room := semaphore.NewWeighted(pixelsInFlight)
	for i, j := range jobs {
		pixels := j.pixels()
		if room.Acquire(ctx, pixels) != nil {
			break
		}
		workers.Go(func() error {
			defer room.Release(pixels)
			err := guard(func() error { return w.do(ctx, j) })
			if pixels >= pixelsToCollect {
				runtime.GC() // or the heap would grow to twice what is in flight
			}
			if ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
				errs[i] = err
				progress.count(err)
			}
			return nil
		})
	}
	_ = workers.Wait() // none returns an error
	progress.erase()
	for i, err := range errs {
		if err != nil {
			fmt.Fprintln(log, jobs[i].blame(err))
		}
	}
	wrote := fmt.Sprintf("%d of %d in %s", progress.done, len(jobs), strings.Join(r.outputs, ", "))
	if ctx.Err() != nil {
		fmt.Fprintf(log, "%s wrote %s\n", r.entry.Name, wrote)
		return ctx.Err()
	}
	t := w.tally()
	fmt.Fprintf(log, "%s ran on %s, and wrote %s, in %.2f s with %d compile(s)\n", r.entry.Name, t.device, wrote, time.Since(start).Seconds(), t.compiles)
	if progress.failed > 0 {
		return fmt.Errorf("%d of %d failed", progress.failed, len(jobs))
	}
	return nil
}

func (j job) pixels() (n int64) {
	for _, path := range j.inputs {
		n += media.EstimatePixels(path)
	}
	return min(n, pixelsInFlight)
}

// blame makes sure that a message says which job it is about. A wildcard brings names that the user never typed, so odd ones are quoted.
func (j job) blame(err error) string {
	text := err.Error()
	if !strings.Contains(text, " "+j.name+": ") {
		text = j.name + ": " + text
	}
	var pairs []string
	for _, path := range slices.Concat(j.outputs, j.inputs) {
		pairs = append(pairs, path, printable.Text(path))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// batchProgress counts the jobs that have ended, and draws a bar on a terminal.
// One that cannot be drawn is no reason to stop.
type batchProgress struct {
	mu           sync.Mutex
	done, failed int
	bar          *progressbar.ProgressBar
}

func newBatchProgress(log io.Writer, total int) *batchProgress {
	return &batchProgress{bar: progressbar.NewOptions(total, progressbar.OptionSetWriter(log), progressbar.OptionSetVisibility(isTerminal(log)),
		progressbar.OptionSetWidth(24), progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())}
}

func (p *batchProgress) count(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.done++
	} else {
		p.failed++
		p.bar.Describe(fmt.Sprintf("%d failed", p.failed))
	}
	_ = p.bar.Add(1)
}

func (p *batchProgress) erase() { _ = p.bar.Clear() }
