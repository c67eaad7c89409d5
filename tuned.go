package lux

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// maxPlacements is the most versions that are compiled from the files of one key. They differ
// in minima, padding or alignment, so a window that moves over an image would otherwise have no end of them.
const maxPlacements = 4

// tunings is what a pipeline knows of tuned schedules.
type tunings struct {
	// folders is empty if files are ignored.
	folders tuning.Folders
	// prefixes lists the folders once, so that shapes with no file cost next to nothing.
	prefixes func() map[string]bool
	// ignored says that the user's folder is neither read nor written.
	ignored bool
	// versions is replaced whole, under the pipeline's compiling, which also guards placements.
	versions atomic.Pointer[[]*tunedVariant]
	// placements counts the versions compiled for each prefix.
	placements map[string]int
	// winners has Tune's last for each prefix. It is replaced whole.
	winners  atomic.Pointer[map[string]tuning.File]
	compiles atomic.Int64
}

// A tunedVariant is compiled for exact shapes, with the choices in a file.
type tunedVariant struct {
	*engine.Variant
	file tuning.File
}

func (t *tunings) open(opts Options, on target) {
	t.ignored, t.placements = opts.Untuned, map[string]int{}
	t.winners.Store(&map[string]tuning.File{})
	if !opts.Untuned && !opts.Dynamic && !on.isEvaluator() {
		if dir, err := tuning.UserDir(); err == nil {
			t.folders = append(t.folders, tuning.OnDisk(dir))
		}
		if !isNil(opts.Tuned) {
			t.folders = append(t.folders, tuning.Folder{FS: opts.Tuned})
		}
	}
	t.prefixes = sync.OnceValue(t.folders.Prefixes)
}

func (t *tunings) load() []*tunedVariant {
	if list := t.versions.Load(); list != nil {
		return *list
	}
	return nil
}

func (t *tunings) find(c *engine.Call) *tunedVariant {
	for _, v := range t.load() {
		if v.Signature.Accepts(c.Shapes) {
			return v
		}
	}
	return nil
}

// dropTuned removes the versions that match. The caller holds compiling.
func (p *Pipeline) dropTuned(match func(*tunedVariant) bool) {
	var kept []*tunedVariant
	for _, v := range p.tunings.load() {
		if match(v) {
			v.Forget(p.core.Executor())
		} else {
			kept = append(kept, v)
		}
	}
	p.tunings.versions.Store(&kept)
}

// has reports whether there may be a tuned schedule for a prefix, without waiting for a compile.
func (t *tunings) has(prefix func() string) bool {
	listed, winners := t.prefixes(), *t.winners.Load()
	if len(listed) == 0 && len(winners) == 0 {
		return false
	}
	wanted := prefix()
	_, won := winners[wanted]
	return won || listed[wanted]
}

// files lists what suits a key, the most trusted first.
func (t *tunings) files(key tuning.Key) []tuning.File {
	if winner, ok := (*t.winners.Load())[key.Prefix()]; ok {
		return []tuning.File{winner}
	}
	return t.folders.Find(key)
}

// bindTuned gives nil if a call has no tuned schedule that works.
func (p *Pipeline) bindTuned(c *engine.Call) *plan.Binding {
	v := p.tunings.find(c)
	if v == nil && p.tunings.has(func() string { return p.outlineKey(c).Prefix() }) {
		v = p.addTuned(c)
	}
	if v == nil {
		return nil
	}
	b, err := p.bind(v.Variant, c)
	if err != nil && p.checkCall(c, v.Signature) == nil {
		v.file.Ignore(err)
		p.compiling.Lock()
		defer p.compiling.Unlock()
		p.dropTuned(func(other *tunedVariant) bool { return other == v })
		p.tunings.placements[v.file.Prefix()] = maxPlacements
	}
	return b
}

func (p *Pipeline) addTuned(c *engine.Call) *tunedVariant {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	t, prefix, signature := &p.tunings, p.outlineKey(c).Prefix(), p.exactSignature(c)
	if v := t.find(c); v != nil || t.placements[prefix] >= maxPlacements || p.checkCall(c, signature) != nil {
		return v
	}
	for _, file := range t.files(p.tuningKey(c)) {
		v, b, err := p.withChoices(c, file.Choices, p.obtain)
		if err == nil {
			err = p.core.Executor().Prepare(b) // as a driver may refuse a shader
		}
		if err == nil {
			v.Remember(c, b, p.core.Executor())
			return p.follow(v, file)
		}
		if errors.Is(err, ErrClosed) || errors.Is(err, ErrDeviceLost) {
			return nil
		}
		file.Ignore(err)
	}
	t.placements[prefix] = maxPlacements
	return nil
}

// follow makes runs use a variant. The caller holds compiling.
func (p *Pipeline) follow(v *engine.Variant, file tuning.File) *tunedVariant {
	t, tuned := &p.tunings, &tunedVariant{v, file}
	t.placements[file.Prefix()]++
	t.versions.Store(new(append(slices.Clone(t.load()), tuned)))
	t.compiles.Add(1)
	p.compiles.Add(1)
	return tuned
}

// outlineKey has the parts of a call's key that name its files.
func (p *Pipeline) outlineKey(c *engine.Call) tuning.Key {
	names := []string{fmt.Sprint(p.scheduled.given.Empty())}
	for _, u := range p.graph.Units {
		names = append(names, u.Name())
	}
	key := tuning.Key{Pipeline: p.graph.Outputs[0].Name, Outline: tuning.Hash(names...)}
	if key.Target, _ = p.target.names(); p.target.device != nil {
		key.Target += p.target.device.Info().Guise() // so that a stand-in's files and the device's own do not meet
	}
	for i, f := range p.takes.Buffers[:p.takes.Inputs+p.takes.Outputs] {
		key.Shapes = append(key.Shapes, describeShape(f, c.Shapes[i].Dims))
	}
	return key
}

func (p *Pipeline) tuningKey(c *engine.Call) tuning.Key {
	key, digest := p.outlineKey(c), ir.NewDigest(p.graph)
	p.scheduled.given.AddTo(digest)
	key.Fingerprint = digest.Sum()
	if _, key.Device = p.target.names(); p.target.host != nil {
		processor, _, _ := strings.Cut(key.Device, " (") // and not where LLVM is installed
		key.Device = fmt.Sprintf("%s, %d cores", processor, p.target.machine().Cores)
	}
	return key
}

// describeShape gives the extents and the order in memory. Minima and padding hardly change which schedule is best.
func describeShape(f *ir.Func, dims []buffer.Dim) string {
	var extents []int
	for _, d := range dims {
		extents = append(extents, d.Extent)
	}
	text := fmt.Sprint(f.Name, ": ", f.Type, " ", extents)
	order := slices.DeleteFunc(plan.StorageOrder(dims), func(d int) bool { return dims[d].Extent == 1 })
	if !slices.IsSorted(order) {
		text += fmt.Sprint(", order ", order)
	}
	if len(order) > 0 && dims[order[0]].Stride != 1 {
		text += fmt.Sprint(", step ", dims[order[0]].Stride)
	}
	return text
}
