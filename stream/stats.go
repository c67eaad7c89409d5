package stream

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lux/lux/media/frame"
)

// Stats says how a stream has done so far.
type Stats struct {
	// Frames were written. Dropped ones, of live sources, gave way to newer ones.
	Frames, Dropped int
	// Elapsed leaves out the time for which the stream was paused.
	Elapsed time.Duration
	// Median and P99 are of the time from a frame's capture until it is written, to within 1%.
	Median, P99 time.Duration
	// The time that each stage was busy. Reading a live source includes waiting for it.
	Read, Upload, Compute, Download, Write time.Duration
}

// FPS is the frames written in a second.
func (s Stats) FPS() float64 {
	if s.Elapsed == 0 {
		return 0
	}
	return float64(s.Frames) / s.Elapsed.Seconds()
}

type stopwatch struct{ total atomic.Int64 }

func (w *stopwatch) since(start time.Time) { w.total.Add(int64(time.Since(start))) }
func (w *stopwatch) read() time.Duration   { return time.Duration(w.total.Load()) }

// Latencies are counted in bins, so that an endless stream needs no more memory. A duration has under 64 octaves.
const binsPerOctave = 64

type meter struct {
	read, upload, compute, download, write stopwatch

	mu sync.Mutex
	// since is when the clock last started, or zero while it is stopped. Elapsed is the time before that.
	since           time.Time
	elapsed         time.Duration
	frames, dropped int
	latencies       [64 * binsPerOctave]int
}

func (m *meter) start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.since = time.Now()
}

func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.elapsed, m.since = m.elapsed+time.Since(m.since), time.Time{}
}

func (m *meter) drop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dropped++
}

func (m *meter) written(stamp frame.Stamp) {
	bin := int(math.Log2(float64(max(time.Since(stamp.Captured), 1))) * binsPerOctave)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.frames++
	m.latencies[bin]++
}

// percentile is the least latency that so many hundredths of the frames did not exceed.
func (m *meter) percentile(hundredths int) time.Duration {
	seen := 0
	for bin, n := range m.latencies {
		if seen += n; n > 0 && seen*100 >= hundredths*m.frames {
			return time.Duration(math.Exp2((float64(bin) + 0.5) / binsPerOctave))
		}
	}
	return 0
}

// Stats may be called while the stream runs, and after it has ended.
func (s *Stream) Stats() Stats {
	m := &s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	stats := Stats{
		Frames: m.frames, Dropped: m.dropped, Elapsed: m.elapsed, Median: m.percentile(50), P99: m.percentile(99),
		Read: m.read.read(), Upload: m.upload.read(), Compute: m.compute.read(), Download: m.download.read(), Write: m.write.read(),
	}
	if !m.since.IsZero() {
		stats.Elapsed += time.Since(m.since)
	}
	return stats
}
