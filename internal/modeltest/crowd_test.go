package modeltest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

var rounds = flag.Int("rounds", 16, "the number of operations for each goroutine of the crowd")

const (
	members = 64
	// A band is one member's rows of the picture that they all write.
	bandWidth, bandHeight = 19, 2
)

// A crowd is what its members share. Its pipelines and inputs are closed and replaced while in use.
type crowd struct {
	t        *testing.T
	compile  []func() target
	targets  []atomic.Pointer[target]
	inputs   [3]atomic.Pointer[picture] // filled with their index
	mosaic   *picture                   // has a band for each member
	common   *picture                   // written whole by all
	finished atomic.Int64
}

func TestSixtyFourGoroutines(t *testing.T) {
	c := &crowd{t: t, mosaic: filled(0, bandWidth, members*bandHeight), common: filled(0, 33, 5)}
	for _, options := range []lux.Options{
		{Target: "cpu"},
		{Device: vktest.Open(t, vk.Options{})},
		{Device: vktest.Open(t, vk.Options{ForceStaging: true, ForceNonCoherent: true})},
	} {
		c.compile = append(c.compile, func() target { return newTarget(t, "", options) })
	}
	c.targets = make([]atomic.Pointer[target], len(c.compile))
	for i, compile := range c.compile {
		c.targets[i].Store(new(compile()))
	}
	for i := range c.inputs {
		c.inputs[i].Store(filled(uint8(i), 21, 4))
	}
	var all sync.WaitGroup
	for i := range members {
		all.Go(func() {
			m := member{c, rand.New(rand.NewPCG(uint64(i), 0)), buffer.Must(c.mosaic.Crop(1, i*bandHeight, bandHeight))}
			for round := range *rounds {
				if err := m.act(round == *rounds/2 && i < len(c.targets), i); err != nil {
					t.Errorf("goroutine %d, round %d: %v", i, round, err)
					return
				}
			}
		})
	}
	all.Wait()
	if finished := c.finished.Load(); finished < int64(members**rounds/3) {
		t.Errorf("only %d runs finished", finished)
	}
}

func filled(value uint8, width, height int) *picture {
	return buffer.Must(buffer.From(slices.Repeat([]uint8{value}, width*height), width, height))
}

type member struct {
	*crowd
	*rand.Rand
	band *picture
}

func (m member) act(recompile bool, which int) error {
	if recompile {
		return m.replaceTarget(which)
	}
	switch m.IntN(8) {
	case 0:
		i := m.IntN(len(m.inputs))
		return m.inputs[i].Swap(filled(uint8(i), 21, 4)).Close()
	case 1:
		return m.readCommon()
	case 2:
		_, _, err := m.write(m.common)
		return err
	case 3, 4:
		fresh := buffer.Must(buffer.New[uint8](1+m.IntN(70), 1+m.IntN(9)))
		defer fresh.Close()
		return m.writeAndCheck(fresh)
	case 5:
		return m.writeAndCheck(buffer.Must(buffer.Wrap(make([]uint8, 24*3), 24, 3)))
	}
	return m.writeAndCheck(m.band)
}

func (m member) replaceTarget(i int) (err error) {
	for _, p := range m.targets[i].Swap(new(m.compile[i]())).pipelines {
		p.Stats()
		err = errors.Join(err, p.Close())
	}
	return err
}

// write runs a pipeline, or starts one, and may cancel it. A run that a Close overtakes is not done either.
func (m member) write(out *picture) (want uint8, done bool, err error) {
	on, value, k := m.targets[m.IntN(len(m.targets))].Load(), m.IntN(len(m.inputs)), uint8(m.Uint32())
	in := m.inputs[value].Load()
	ctx, cancel := context.WithCancel(m.t.Context())
	defer cancel()
	cancelled := m.IntN(6) == 0
	if cancelled {
		go cancel()
	}
	if m.IntN(2) == 0 {
		err = on.run(ctx, in, out, k)
	} else if job, refusal := on.start(ctx, in, out, k); refusal != nil {
		err = refusal
	} else {
		early := out.CopyToHost() // comes after the job
		if err = job.Wait(); err == nil && out != m.common {
			err = early
		}
	}
	switch {
	case err == nil:
		m.finished.Add(1)
		return 6*uint8(value) + k, true, nil
	case cancelled && errors.Is(err, context.Canceled), errors.Is(err, lux.ErrClosed),
		errors.Is(err, buffer.ErrClosed) && in != m.inputs[value].Load():
		return 0, false, nil
	}
	return 0, false, err
}

func (m member) writeAndCheck(out *picture) error {
	want, done, err := m.write(out)
	if !done {
		return err
	}
	if got, err := out.Values(); err != nil || slices.Min(got) != want || slices.Max(got) != want {
		return errors.Join(err, fmt.Errorf("got %v, want all %d", got, want))
	}
	return nil
}

// readCommon must see one run's result, whole.
func (m member) readCommon() error {
	got, err := m.common.Values()
	switch {
	case errors.Is(err, buffer.ErrUnfinished):
		return nil
	case err == nil && slices.Min(got) != slices.Max(got):
		return fmt.Errorf("a read mixes runs: %v", got)
	}
	return err
}
