package buffer

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lux/lux/ir"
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
	pos := ir.Caller()
	a.leak = &Leak{Site: fmt.Sprintf("%s:%d", pos.File, pos.Line), Bytes: a.bytes}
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
