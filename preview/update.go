package preview

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/vk"
)

// update takes in what other goroutines have left, asks for what is to be shown, and draws if anything has changed.
func (s *session) update() {
	s.mu.Lock()
	errands := s.errands
	s.errands = nil
	s.mu.Unlock()
	for _, errand := range errands {
		errand(s)
	}
	size, scale := s.native.Size()
	hidden := size.X <= 0 || size.Y <= 0
	if !hidden {
		s.ui.Resize(size, scale)
	}
	s.exchange(hidden)
	if s.ui.Notice != "" && time.Now().After(s.noticeEnds) {
		s.ui.Notice = ""
	}
	s.readOut()
	if s.ui.Timing = s.timing; s.shown != nil && s.shown.Request.Stage != s.ui.Stage && s.ui.Fault == "" {
		s.ui.Timing = "computing " + s.ui.Stages[s.ui.Stage] + "…"
	}
	if s.retry = false; hidden {
		s.dirty = true
	} else if !s.quit && (s.dirty || s.ui.State != s.drawn) {
		s.draw()
	}
}

// exchange takes the worker's answer, and gives it the next request.
func (s *session) exchange(hidden bool) {
	u := &s.ui
	s.mu.Lock()
	result, values, initial := s.result, s.values, s.initial
	var content *render.Content
	if s.result = nil; s.content != nil && (!u.Paused || s.stepping || s.player != nil) {
		content, s.content, s.stepping = s.content, nil, false
	}
	s.mu.Unlock()

	if result != nil {
		s.accept(result)
	}
	if content != nil {
		s.contents++
		s.announce(content)
	}
	if values != s.asked.Params || initial != s.asked.Initial {
		for _, slider := range u.Sliders {
			slider.Value, slider.Home = slider.Param.In(values.Args), slider.Param.In(initial.Args)
		}
		s.dirty = true
	}
	r := render.Request{View: u.View, Stage: u.Stage, Params: values, Initial: initial, Split: u.Split, Stretch: u.Stretch, Dragging: u.Dragging()}
	if hidden {
		r.View.Area = image.Rectangle{}
	}
	if s.player != nil {
		r.Playing = !u.Paused
		s.player.wantsInputs.Store(u.Paused || u.Split || u.Stage != 0)
	}
	if r != s.asked || content != nil {
		s.asked = r
		s.worker.Post(r, content)
	}
}

// announce names new content.
func (s *session) announce(c *render.Content) {
	title, caption := s.title(), s.title()
	switch {
	case c.File != nil:
		title, caption = nameOf(c.File), nameOf(c.File)+" – "+s.title()
	case s.player != nil:
		title = s.player.name
	}
	if title != s.ui.Title {
		s.native.SetTitle(caption)
	}
	s.ui.Title, s.ui.Hint = title, "Computing…"
}

func (s *session) accept(r *render.Result) {
	u := &s.ui
	if s.dirty = true; r.Err != nil {
		u.Fault = r.Err.Error()
		return
	}
	if s.shown != nil && (r.Picture != s.shown.Picture || r.Request.Stage != s.shown.Request.Stage) {
		s.backdrop.Close()
		s.backdrop = pixels.Layer{}
	}
	if v := r.Request.View; v.Showing(v.Area, r.Picture).IsWhole() {
		s.backdrop.Close()
		s.backdrop = r.After.Layer.Share()
	}
	s.shown.Close()
	s.shown = r
	u.Show(r.Picture)
	s.describe(r.After, r.Picture.Size())
}

func (s *session) describe(shot render.Shot, size image.Point) {
	u, white := &s.ui, 1/pixels.Unit(shot.Type, 1)
	if shot.Type.IsFloat() {
		white = 1
	}
	u.Fault, u.Histogram = "", shot.Histogram
	u.Black, u.White = float64(shot.Levels.Black)*white, float64(shot.Levels.White)*white
	if u.Detail = fmt.Sprintf("%d × %d  ·  %v", size.X, size.Y, shot.Type); shot.Channels > 1 {
		u.Detail += fmt.Sprintf("  ·  %d channels", shot.Channels)
	}
	if s.timing = milliseconds(shot.Took); shot.Reduction > 1 {
		s.timing = fmt.Sprintf("draft at 1/%d  ·  %s", shot.Reduction, s.timing)
	}
	if s.player != nil {
		s.timing = s.player.timing(u.Paused)
	}
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func (s *session) draw() {
	u := &s.ui
	scene := pixels.Scene{View: u.View, Other: s.backdrop}
	if s.shown != nil {
		if scene.Main = s.shown.After.Layer; s.shown.Request.Split && u.SplitColumn() > 0 {
			scene.Other, scene.Split = s.shown.Before.Layer, u.SplitColumn()
		}
	}
	err := s.screen.show(u.Size, scene, func(c paint.Canvas) {
		if s.options.Overlay != nil && !u.View.IsEmpty() {
			s.options.Overlay(&Canvas{u, c.Within(u.View.Area)})
		}
		u.Draw(c)
	})
	switch {
	case errors.Is(err, vk.ErrResized) || errors.Is(err, vk.ErrBusy):
		s.retry, s.dirty = true, true
	case err != nil:
		s.quit, s.failure = true, fmt.Errorf("cannot draw the window: %w", err)
	default:
		if s.drawn, s.dirty = u.State, false; s.presented != nil {
			s.presented(s)
		}
	}
}
