package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/profile"
)

// A TimedRecording is one of a batch that is Timed, on a device that has a clock.
type TimedRecording interface {
	// Laps gives how long the last Run took over its uploads, each dispatch and its downloads, or nil.
	Laps() []time.Duration
}

// stageNames names the stage of each task. Stages of one name are told apart by the slots that they write.
func (b *Binding) stageNames() []string {
	names, slots := make([]string, len(b.Tasks)), map[string][]int{}
	for i, t := range b.Tasks {
		name, written := strings.TrimSuffix(t.Code.Name, ir.BorderSuffix), -1
		for _, use := range t.Uses {
			if use.Write && b.Slots[use.Slot].Name == name {
				written = use.Slot
			}
		}
		if !slices.Contains(slots[name], written) {
			slots[name] = append(slots[name], written)
		}
		if names[i] = name; slots[name][0] != written {
			names[i] = fmt.Sprint(name, "#", slices.Index(slots[name], written)+1)
		}
	}
	return names
}

// timeSlot records the placing of a slot, which takes a copy if its newest values were on the other side.
func (x *execution) timeSlot(slot int, start time.Time, before buffer.Traffic) {
	switch name := x.binding.Slots[slot].Name; {
	case x.lease.Traffic.Uploaded > before.Uploaded:
		x.profile.Since(start, profile.Upload, name)
	case x.lease.Traffic.Downloaded > before.Downloaded:
		x.profile.Since(start, profile.Download, name)
	case slot < x.buffers:
		x.profile.Since(start, profile.SetUp, name)
	}
}

// timeLeg records a submission's parts end to end, from the moment when it was made.
func (x *execution) timeLeg(i int, start time.Time) {
	add := func(kind profile.Kind, name string, took time.Duration) {
		x.profile.Add(profile.Span{Kind: kind, Name: name, Start: start, Duration: took, OnDevice: true})
		start = start.Add(took)
	}
	l, recording := &x.legs[i], x.replay.recordings[i]
	var laps []time.Duration
	if timed, ok := recording.(TimedRecording); ok {
		laps = timed.Laps()
	}
	if laps == nil {
		add(profile.Stage, "(the device has no clock for single stages)", recording.Elapsed())
		return
	}
	staged := func(slot int) bool { return x.places[slot].staged != nil }
	if slices.ContainsFunc(l.uploads, staged) {
		add(profile.Upload, "", laps[0])
	}
	for n, task := range l.tasks {
		add(profile.Stage, x.stageNames[task], laps[1+n])
	}
	if slices.ContainsFunc(l.downloads, staged) {
		add(profile.Download, "", laps[len(laps)-1])
	}
}
