package bench

import (
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// ColdEnvironment turns off the drivers' caches of compiled shaders, for a process that starts with it.
func ColdEnvironment() []string {
	return []string{
		"MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0", "CUDA_CACHE_DISABLE=1", "AMD_VK_USE_PIPELINE_CACHE=false",
	}
}

// Compiling is the time from a pipeline's definition to its first result, with every cache cold. The compiler
// is loaded, the device is open and the inputs are on it. It is zero for a side that compiles nothing.
type Compiling struct {
	CompileMS float64 `json:"compile_ms,omitzero"`
	// Recalled says that a peer measured it in an earlier benchmark.
	Recalled bool `json:"compile_recalled,omitzero"`
}

// upload puts inputs on p's device, if it has one and they fit. Those that do not will go in tiles.
func upload(p *lux.Pipeline, inputs []*buffer.Untyped) error {
	if p.Device() == nil {
		return nil
	}
	for _, in := range inputs {
		if err := in.CopyToDevice(p.Device()); err != nil && !errors.Is(err, buffer.ErrOutOfMemory) {
			return err
		}
	}
	return nil
}

// compileRatio is the peer's time to a first result over lux's, or 0 unless both gave a right one.
func (r Result) compileRatio(name string) float64 {
	if peer := r.peer(name); r.Correct && peer.Correct && r.CompileMS > 0 {
		return peer.CompileMS / r.CompileMS
	}
	return 0
}

// compilers is the part of a table that concerns the peers that compile.
func (t table) compilers() table {
	t.peers = slices.DeleteFunc(slices.Clone(t.peers), func(name string) bool { return t.meanCompileRatio(name) == 0 })
	return t
}

func (t table) meanCompileRatio(peer string) float64 {
	return t.mean(func(r Result) float64 { return r.compileRatio(peer) })
}

// compileLines sets lux's times to a first result beside its peers', or is empty if they have none.
func (t table) compileLines() [][]string {
	if t = t.compilers(); len(t.peers) == 0 {
		return nil
	}
	header, means := []string{"to a first result", "lux ms"}, []string{"geometric mean", figure(t.mean(func(r Result) float64 { return r.CompileMS }))}
	for _, name := range t.peers {
		header, means = append(header, name+" ms", "ratio"), append(means, "", times(t.meanCompileRatio(name)))
	}
	lines := [][]string{nil, header}
	for _, r := range t.results {
		cells := []string{r.Workload, figure(r.CompileMS)}
		for _, name := range t.peers {
			cells = append(cells, r.peer(name).Compiling.cell(), times(r.compileRatio(name)))
		}
		lines = append(lines, cells)
	}
	if len(t.results) > 1 {
		lines = append(lines, means)
	}
	return lines
}

const recalledNote = "measured in an earlier run; --recompile measures it again"

func (c Compiling) cell() string {
	if c.Recalled {
		return figure(c.CompileMS) + "*"
	}
	return figure(c.CompileMS)
}
