package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/vk"
)

// A screen composes frames where the pipeline runs, and presents them.
type screen struct {
	kernels *pixels.Kernels
	chain   *vk.Swapchain
	// own is the presenting device, if it was opened for that alone.
	own             *vk.Device
	controls, frame *buffer.Buffer[uint32]
}

// openScreen presents with the preferred device, which may be nil, or else with the best that reaches the window.
func openScreen(window native.Window, preferred *vk.Device, options lux.Options) (*screen, error) {
	s, refusals := &screen{kernels: pixels.New(options)}, error(nil)
	if preferred != nil {
		if s.chain, refusals = preferred.NewSwapchain(window.NewSurface); refusals == nil {
			return s, nil
		}
	}
	infos, err := vk.Devices()
	refusals = errors.Join(refusals, err)
	slices.SortStableFunc(infos, func(a, b vk.Info) int { return cmp.Compare(a.Limits.Class, b.Limits.Class) })
	for _, info := range infos {
		if s.own, err = vk.Open(vk.Options{Select: strconv.Itoa(info.Index)}); err == nil {
			if s.chain, err = s.own.NewSwapchain(window.NewSurface); err == nil {
				return s, nil
			}
			err = errors.Join(err, s.own.Close())
		}
		refusals = errors.Join(refusals, err)
	}
	return nil, fmt.Errorf("%w: %w", ErrNoDisplay, refusals)
}

// show presents a scene, under the controls that draw paints.
func (s *screen) show(size image.Point, scene pixels.Scene, draw func(paint.Canvas)) error {
	if err := s.resize(size); err != nil {
		return err
	}
	err := pixels.Draw(s.controls, func(canvas *image.RGBA) {
		clear(canvas.Pix)
		draw(paint.Canvas{RGBA: canvas})
	})
	if err != nil {
		return err
	}
	scene.Controls, scene.Order = s.controls, s.chain.Order()
	if err := s.kernels.Compose(context.Background(), scene, s.frame); err != nil {
		return err
	}
	return s.chain.Present(context.Background(), s.frame)
}

func (s *screen) resize(size image.Point) (err error) {
	if s.frame != nil && pixels.Bounds(s.frame.Untyped()).Size() == size {
		return nil
	}
	s.free()
	if s.controls, err = buffer.New[uint32](size.X, size.Y); err == nil {
		s.frame, err = buffer.New[uint32](size.X, size.Y)
	}
	return err
}

func (s *screen) free() {
	for _, b := range []*buffer.Buffer[uint32]{s.controls, s.frame} {
		if b != nil {
			b.Close()
		}
	}
	s.controls, s.frame = nil, nil
}

func (s *screen) close() error {
	s.free()
	s.chain.Close()
	err := s.kernels.Close()
	if s.own != nil {
		err = errors.Join(err, s.own.Close())
	}
	return err
}
