package lux

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/profile"
	"github.com/lux/lux/vk"
)

// A tiledRun keeps the whole buffers on the host, and takes one tile at a time to the device and back.
type tiledRun struct {
	p     *Pipeline
	whole []plan.Shape
	// tiles has the shapes of the inputs and outputs for each of the bindings.
	tiles    [][]plan.Shape
	bindings []*plan.Binding
}

// A ferry carries the tiles of one input or output.
type ferry struct {
	whole   *buffer.Untyped
	shuttle *vk.Shuttle
	// aboard is the part of an input that the shuttle has.
	aboard []buffer.Dim
}

func (r *tiledRun) inTurn(ctx context.Context, memory []unsafe.Pointer, scalars []uint64) error {
	select {
	case r.p.tiles.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-r.p.tiles.turn }()
	return r.all(ctx, memory, scalars)
}

// all holds the device's memory only while it runs.
func (r *tiledRun) all(ctx context.Context, memory []unsafe.Pointer, scalars []uint64) (err error) {
	executor, ferries := plan.NewNestedExecutor(r.p.target.device), make([]ferry, len(r.tiles[0]))
	var stats Stats
	defer func() {
		stats.Add(executor.Stats())
		r.p.tiles.count(stats)
		err = errors.Join(err, executor.Close())
		for _, f := range ferries {
			err = errors.Join(err, f.close())
		}
		if err != nil && stats.Tiles == 0 {
			err = plan.UnstartedError{Err: err}
		}
	}()
	for i := range ferries {
		if ferries[i], err = r.newFerry(i, memory[i]); err != nil {
			return err
		}
	}
	for n := range r.tiles {
		if err := r.one(ctx, executor, ferries, n, scalars, &stats); err != nil {
			return err
		}
	}
	return nil
}

func (r *tiledRun) newFerry(i int, memory unsafe.Pointer) (f ferry, err error) {
	whole := ir.Array{Type: r.p.takes.Buffers[i].Type, Data: memory}
	for _, dim := range r.whole[i].Dims {
		whole.Dims = append(whole.Dims, ir.ArrayDim(dim))
	}
	if f.whole, err = buffer.WrapLent(whole, i < r.p.takes.Inputs); err != nil {
		return f, err
	}
	err = buffer.Allocate(func() (err error) {
		f.shuttle, err = r.p.Device().NewShuttle(max(int(r.tiles[0][i].Bytes), 1))
		return err
	})
	return f, err
}

func (r *tiledRun) one(ctx context.Context, executor *plan.Executor, ferries []ferry, n int, scalars []uint64, stats *Stats) error {
	inputs, shapes, record := r.p.takes.Inputs, r.tiles[n], profile.From(ctx)
	var buffers []*buffer.Untyped
	for i := range ferries {
		f := &ferries[i]
		if i < inputs && (n == 0 || !slices.Equal(f.aboard, shapes[i].Dims)) {
			stats.Uploaded += shapes[i].Bytes
			start := record.Now()
			if err := f.load(shapes[i].Dims); err != nil {
				return err
			}
			record.Since(start, profile.Upload, r.p.takes.Buffers[i].Name)
		}
		b, err := f.shuttle.Wrap(f.whole.Type(), 0, shapes[i].Dims...)
		if err != nil {
			return err
		}
		defer b.Close()
		buffers = append(buffers, b)
	}
	ctx = r.p.core.Context(ctx, nil) // each prints only once
	if err := executor.Run(ctx, r.bindings[n], append(buffers, r.p.core.Tables()...), scalars); err != nil {
		return err
	}
	stats.Tiles++
	for i := inputs; i < len(ferries); i++ {
		stats.Downloaded += shapes[i].Bytes
		start := record.Now()
		if err := ferries[i].unload(shapes[i].Dims); err != nil {
			return err
		}
		record.Since(start, profile.Download, r.p.takes.Buffers[i].Name)
	}
	return nil
}

func (f *ferry) load(dims []buffer.Dim) error {
	tile, err := buffer.WrapBytes(f.whole.Type(), f.shuttle.Host, 0, dims...)
	if err == nil {
		f.aboard, err = dims, tile.CopyFrom(f.whole)
	}
	if err != nil {
		return err
	}
	return f.shuttle.Upload()
}

func (f *ferry) unload(dims []buffer.Dim) error {
	tile, err := buffer.WrapBytes(f.whole.Type(), f.shuttle.Host, 0, dims...)
	if err == nil {
		err = f.shuttle.Download()
	}
	if err != nil {
		return err
	}
	return f.whole.CopyFrom(tile)
}

func (f *ferry) close() error {
	if f.shuttle != nil {
		f.shuttle.Free()
	}
	if f.whole == nil {
		return nil
	}
	return f.whole.Detach()
}
