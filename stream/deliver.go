package stream

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
)

// deliver opens a sink, and adds the stages that pack its frames.
func (a *assembly) deliver(ctx context.Context, sink frame.Sink, images []planes.Image) error {
	offer, err := a.offer(images)
	if err != nil {
		return err
	}
	l, err := sink.Open(ctx, offer, a.sources)
	if err != nil {
		return err
	}
	if l.Width != offer.Width || l.Height != offer.Height {
		return fmt.Errorf("a sink asks for %v, but the frames are %dx%d", l, offer.Width, offer.Height)
	}
	if err := l.Check(); err != nil {
		return fmt.Errorf("a sink: %w", err)
	}
	port := port{layout: l, views: a.picture(images, offer.Layout, l).Pack()}
	if a.body != nil {
		a.after = append(a.after, lux.Program{Outputs: pinViews(port.views)})
	}
	for _, view := range port.views {
		a.fused.Outputs = append(a.fused.Outputs, view.Of)
	}
	a.outs = append(a.outs, port)
	return nil
}

func (a *assembly) picture(images []planes.Image, offered, taken frame.Layout) planes.Picture {
	if len(images) == 3 {
		return planes.FromComponents(offered, images...).In(taken).WithAlphaOf(a.first)
	}
	picture := planes.Encode(taken, images[0])
	if images[0].Channels() == 4 {
		return picture
	}
	return picture.WithAlphaOf(a.first)
}

// offer describes frames that are as like the first source's as the images allow.
func (a *assembly) offer(images []planes.Image) (info frame.Info, err error) {
	for _, im := range images {
		if err := im.Check(); err != nil {
			return info, fmt.Errorf("%w, so it cannot be written as frames; `lux run` saves such values to an .npy file, and stream.Collect hands them to Go", err)
		}
	}
	info = a.sources[0].Info()
	source := info.Layout
	info.Width, info.Height, info.Stride = images[0].Region[0].Extent, images[0].Region[1].Extent, 0
	info.Live = isLive(a.sources)
	// A player would guess another matrix for an untagged frame that has changed its size.
	if assumed := source.AssumedColour(); source.Format.Packing().Model == frame.ModelYUV && assumed != info.AssumedColour() {
		info.Colour = assumed
	}
	switch len(images) {
	case 1:
		info.Format = pictureFormat(source.Format, images[0])
	case 3:
		info.Format, err = planarFormat(info.Layout, images)
	default:
		err = fmt.Errorf("a sink takes one picture or the three planes of Y′CbCr, not %d outputs", len(images))
	}
	if err == nil {
		err = info.Check()
	}
	return info, err
}

// pictureFormat is the source's, unless that cannot hold the image.
func pictureFormat(source frame.Format, im planes.Image) frame.Format {
	p := source.Packing()
	deep := p.Bits > 8
	if p.Model == frame.ModelMosaic {
		deep = im.Func.Type() == ir.Uint16
	}
	pick := func(shallow, wide frame.Format) frame.Format {
		if deep {
			return wide
		}
		return shallow
	}
	switch {
	case im.Channels() == 4 && !p.HasAlpha():
		return pick(frame.RGBA, frame.RGBA64)
	case im.Channels() == 1 && p.Model == frame.ModelMosaic:
		return pick(frame.Grey, frame.Grey16)
	case im.Channels() == 3 && (p.Model == frame.ModelMosaic || p.Model == frame.ModelGrey):
		return pick(frame.RGB, frame.RGB48)
	}
	return source
}

// planarFormat finds the Y′CbCr format whose components have the images' sizes, with the source's depth if that is one too.
func planarFormat(l frame.Layout, images []planes.Image) (frame.Format, error) {
	bits := 8
	if p := l.Format.Packing(); p.Model == frame.ModelYUV {
		bits = p.Bits
	}
	for _, l.Format = range slices.Concat([]frame.Format{l.Format, frame.I420, frame.I422}, frame.Formats()) {
		p := l.Format.Packing()
		fits := p.Model == frame.ModelYUV && p.Bits == bits
		for i, im := range images {
			width, height := l.ComponentSize(i)
			fits = fits && im.Channels() == 1 && im.Region[0].Extent == width && im.Region[1].Extent == height
		}
		if fits {
			return l.Format, nil
		}
	}
	return "", errors.New("three outputs for a sink must be Y′, Cb and Cr, with the sizes of 4:2:0, 4:2:2 or 4:4:4")
}
