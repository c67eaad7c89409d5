package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/lux/lux/stream"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// showProgress draws a bar on a terminal, or a spinner if the total is 0. Any other log gets a line every few seconds.
func showProgress(log io.Writer, s *stream.Stream, total int) (erase func()) {
	period, wipe := 2*time.Second, func() {}
	show := func(stats stream.Stats) { fmt.Fprintln(log, describeProgress(stats, total)) }
	if isTerminal(log) {
		length := total
		if total == 0 {
			length = -1
		}
		bar := progressbar.NewOptions(length, progressbar.OptionSetWriter(log), progressbar.OptionSetWidth(16),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionShowDescriptionAtLineEnd())
		// A bar that cannot be drawn is no reason to stop.
		period, wipe = 100*time.Millisecond, func() { _ = bar.Clear() }
		show = func(stats stream.Stats) {
			bar.Describe(describeProgress(stats, total))
			_ = bar.Set(min(stats.Frames+stats.Dropped, max(total-1, 0))) // the total is only an estimate
		}
	}
	var drawing sync.WaitGroup
	done := make(chan struct{})
	drawing.Go(func() {
		defer wipe()
		for tick := time.Tick(period); ; {
			select {
			case <-tick:
				show(s.Stats())
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

func describeProgress(s stream.Stats, total int) string {
	text := fmt.Sprintf("frame %d", s.Frames+s.Dropped)
	if total >= s.Frames+s.Dropped && total > 0 {
		text += fmt.Sprintf(" of %d", total)
	}
	if s.Dropped > 0 {
		text += fmt.Sprintf(", %d dropped", s.Dropped)
	}
	return fmt.Sprintf("%s, %.1f fps", text, s.FPS())
}

func summary(s stream.Stats) string {
	return fmt.Sprintf("%d frames, %d dropped, in %.2f s: %.1f frames per second; latency median %.2f ms, 99th percentile %.2f ms",
		s.Frames, s.Dropped, s.Elapsed.Seconds(), s.FPS(), s.Median.Seconds()*1000, s.P99.Seconds()*1000)
}
