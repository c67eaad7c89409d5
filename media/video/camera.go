package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/media/frame"
)

// A Camera is a capture device.
type Camera struct {
	// Device is what the system calls it, and Name what people do.
	Device string `json:"device"`
	Name   string `json:"name"`
	Modes  []Mode `json:"modes"`
	// Problem says why its modes could not be listed.
	Problem string `json:"problem,omitempty"`
}

// A Mode is a kind of frame that a camera gives. What the system does not say is left empty.
type Mode struct {
	// Format is a frame's, or a compression such as "mjpeg".
	Format  string  `json:"format,omitempty"`
	Width   int     `json:"width,omitempty"`
	Height  int     `json:"height,omitempty"`
	MaxRate float64 `json:"max_rate,omitempty"`
}

// Cameras lists the cameras, with their modes.
func Cameras(ctx context.Context) ([]Camera, error) { return drivers[runtime.GOOS].cameras(ctx) }

// OpenCamera opens one by its place in the list from 0, its Device, or part of its Name. With an empty
// name, it opens the first. The options choose the size, rate and format. It starts at the first Read.
func OpenCamera(ctx context.Context, name string, o SourceOptions) (frame.Source, error) {
	return drivers[runtime.GOOS].open(ctx, name, o)
}

func (v driver) cameras(ctx context.Context) ([]Camera, error) {
	cameras, err := v.list(ctx)
	for i := 0; i < len(cameras) && err == nil; i++ {
		c := &cameras[i]
		var lines []string
		if lines, err = listing(ctx, v.modesArgs(c.Device)); err == nil {
			if c.Modes = v.parseModes(lines); c.Modes == nil && len(lines) > 0 {
				c.Problem = lines[len(lines)-1]
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the cameras: %w", err)
	}
	return cameras, nil
}

func (v driver) list(ctx context.Context) ([]Camera, error) {
	if v.format == "" {
		return nil, fmt.Errorf("cameras are not supported on %s", runtime.GOOS)
	}
	lines, err := listing(ctx, v.listArgs)
	return v.parseList(lines), err
}

func (v driver) find(ctx context.Context, name string) (Camera, error) {
	if strings.HasPrefix(name, "/dev/") {
		return Camera{Device: name, Name: name}, nil
	}
	cameras, err := v.list(ctx)
	if err == nil && len(cameras) == 0 {
		err = errors.New("no camera is connected")
	}
	if err != nil {
		return Camera{}, err
	}
	i, notNumber := strconv.Atoi(cmp.Or(name, "0"))
	if notNumber != nil {
		i = slices.IndexFunc(cameras, func(c Camera) bool {
			return c.Device == name || strings.Contains(strings.ToLower(c.Name), strings.ToLower(name))
		})
	}
	if i < 0 || i >= len(cameras) {
		var known []string
		for i, c := range cameras {
			known = append(known, fmt.Sprintf("%d (%s)", i, c.Name))
		}
		return Camera{}, fmt.Errorf("there is no such camera; choose from %s", strings.Join(known, ", "))
	}
	return cameras[i], nil
}

func (v driver) open(ctx context.Context, name string, o SourceOptions) (frame.Source, error) {
	d := newDecoder(strings.TrimSpace("the camera "+name), o)
	d.info.Live, d.patience = true, o.timeout()
	d.ended = func() error {
		return fmt.Errorf("it was unplugged, or failed (ffmpeg says: %s)", cmp.Or(d.damage, "nothing"))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, d.patience, silence(d.patience))
	defer cancel()
	camera, err := v.find(ctx, name)
	if err != nil {
		return d.opened(err)
	}
	d.input = v.input(camera.Device, o)
	p, err := probeInput(ctx, d.input, nil)
	if err != nil {
		return d.opened(err)
	}
	p.Streams = nil // a camera's microphone is another device
	return d.opened(cmp.Or(gaveMode(p, o), d.describe(p)))
}

// gaveMode refuses the mode that a driver puts in the place of one that it lacks.
func gaveMode(p *probe, o SourceOptions) error {
	got, period := p.video, o.Rate.Period()
	switch rate := frame.Ratio(got.Rate); {
	case o.Width != 0 && (got.Width != o.Width || got.Height != o.Height):
		return fmt.Errorf("it has no mode of %dx%d, and offers %dx%d", o.Width, o.Height, got.Width, got.Height)
	case period != 0 && p.rate() == rate && (rate.Period()-period).Abs() > period/20:
		return fmt.Errorf("it cannot give %.4g frames a second at %dx%d in this format, and offers %.4g",
			1/period.Seconds(), got.Width, got.Height, 1/rate.Period().Seconds())
	}
	return nil
}
