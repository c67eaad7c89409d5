package buffer

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Leak is memory that lux allocated while leaks were tracked, and that still has
// a view which was not closed.
type Leak struct {
	Site  string // the file and line that allocated it
	Bytes int
	order int
}

// String gives the size and the place.
func (l Leak) String() string { return fmt.Sprintf("%d bytes allocated at %s", l.Bytes, l.Site) }

var leaks struct {
	tracking atomic.Bool
	sync.Mutex
	open map[*Leak]struct{}
	made int
}

func init() { TrackLeaks(os.Getenv("LUX_LEAKS") != "") }

// TrackLeaks starts or stops recording where buffers are allocated, and clears the
// record. Setting LUX_LEAKS in the environment starts it with the program.
func TrackLeaks(on bool) {
	leaks.Lock()
	defer leaks.Unlock()
	leaks.open = map[*Leak]struct{}{}
	leaks.tracking.Store(on)
}

// Leaks lists the tracked allocations that were never closed, oldest first,
// whether or not the collector has since freed them.
func Leaks() []Leak {
	leaks.Lock()
	defer leaks.Unlock()
	var open []Leak
	for l := range leaks.open {
		open = append(open, *l)
	}
	slices.SortFunc(open, func(a, b Leak) int { return cmp.Compare(a.order, b.order) })
	return open
}

func (a *allocation) track() {
	if !leaks.tracking.Load() {
		return
	}
	a.leak = &Leak{Site: callSite(), Bytes: a.bytes}
	leaks.Lock()
	defer leaks.Unlock()
	leaks.made++
	a.leak.order = leaks.made
	leaks.open[a.leak] = struct{}{}
}

func (a *allocation) untrack() {
	if a.leak != nil {
		leaks.Lock()
		defer leaks.Unlock()
		delete(leaks.open, a.leak)
	}
}

// callSite gives the nearest caller outside this package.
func callSite() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	self, _ := frames.Next()
	for {
		frame, more := frames.Next()
		if !more || path.Dir(frame.File) != path.Dir(self.File) || strings.HasSuffix(frame.File, "_test.go") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}
