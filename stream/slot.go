package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/vk"
)

// A carrier holds the bytes of one frame, where both the host and the pipeline reach them.
type carrier struct {
	data []byte
	// shuttle is nil unless the pipeline runs on a device.
	shuttle *vk.Shuttle
}

func newCarrier(device *vk.Device, bytes int) (c carrier, err error) {
	if device == nil {
		c.data, err = buffer.HostBytes(bytes)
		clear(c.data) // so that the system finds its pages now, and not during the first frames
	} else if c.shuttle, err = device.NewShuttle(bytes); err == nil {
		c.data = c.shuttle.Host
	}
	return c, err
}

func (c carrier) wrap(view planes.View) (*buffer.Untyped, error) {
	if c.shuttle == nil {
		return buffer.WrapBytes(view.Of.Type(), c.data, view.First, view.Dims...)
	}
	return c.shuttle.Wrap(view.Of.Type(), view.First, view.Dims...)
}

// A slot is all the memory of one frame in flight. It belongs to one stage at a time.
type slot struct {
	stamp     frame.Stamp
	ins, outs []carrier
	results   []*buffer.Untyped
	// args bind all of those, and own has the ones that the stream's pipeline takes.
	args, own []lux.Arg
	// before and after take the rest.
	before, after []step
}

func (s *slot) allocate(a *assembly, of *Stream) (err error) {
	p := of.pipeline
	if s.ins, err = s.addCarriers(p, a.ins); err != nil {
		return err
	}
	if s.outs, err = s.addCarriers(p, a.outs); err != nil {
		return err
	}
	for _, r := range a.results {
		b, err := a.sizer.allocate(r.like)
		if err != nil {
			return err
		}
		s.results, s.args = append(s.results, b), append(s.args, r.output.Bind(b))
	}
	if a.body != nil {
		err = s.wire(a)
	}
	if s.own = takenBy(p, s.args); err == nil {
		s.before, err = s.steps(of.before)
	}
	if err == nil {
		s.after, err = s.steps(of.after)
	}
	return err
}

// run computes the slot's frame, given all the arguments of the stream's pipeline.
func (s *slot) run(ctx context.Context, p *lux.Pipeline, args []lux.Arg) error {
	err := runSteps(ctx, s.before)
	if err == nil {
		err = p.Run(ctx, args...)
	}
	if err == nil {
		err = runSteps(ctx, s.after)
	}
	return err
}

func (s *slot) addCarriers(p *lux.Pipeline, ports []port) (list []carrier, err error) {
	for _, port := range ports {
		c, err := newCarrier(p.Device(), port.layout.Bytes())
		if err != nil {
			return list, fmt.Errorf("allocating frames of %v: %w", port.layout, err)
		}
		list = append(list, c)
		for _, view := range port.views {
			b, err := c.wrap(view)
			if err != nil {
				return list, err
			}
			s.args = append(s.args, view.Of.Bind(b))
		}
	}
	return list, nil
}

func (s *slot) upload() error   { return eachShuttle(s.ins, (*vk.Shuttle).Upload) }
func (s *slot) download() error { return eachShuttle(s.outs, (*vk.Shuttle).Download) }

func eachShuttle(list []carrier, do func(*vk.Shuttle) error) (err error) {
	for _, c := range list {
		if c.shuttle != nil {
			err = errors.Join(err, do(c.shuttle))
		}
	}
	return err
}

func (s *slot) free() error {
	err := closeArgs(s.args)
	for _, c := range append(s.ins, s.outs...) {
		if c.shuttle != nil {
			c.shuttle.Free()
		}
	}
	return err
}
