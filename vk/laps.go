package vk

import (
	"time"
	"unsafe"

	"github.com/lux/lux/vk/internal/raw"
)

// laps are the timestamps of a timed batch: at its start, and after its uploads, each dispatch and its downloads.
type laps struct {
	pool           raw.QueryPool // 0 if there are none
	count, written uint32
}

func (d *Device) newTimestamps(count uint32) (raw.QueryPool, error) {
	var pool raw.QueryPool
	info := raw.New(raw.QueryPoolCreateInfo{QueryType: raw.QueryTypeTimestamp, QueryCount: count})
	if err := d.check("vkCreateQueryPool", d.api.CreateQueryPool(d.device, info, nil, &pool)); err != nil {
		return 0, err
	}
	return pool, nil
}

// between gives the time from each timestamp of a finished submission to the next, or nil.
func (d *Device) between(pool raw.QueryPool, count uint32) []time.Duration {
	const tickBytes = 8
	ticks := make([]uint64, count)
	d.queueLock.Lock() // lavapipe waits for its queue in this call
	result := d.api.GetQueryPoolResults(d.device, pool, 0, count, uintptr(count)*tickBytes, unsafe.Pointer(&ticks[0]), tickBytes, raw.QueryResult64Bit)
	d.queueLock.Unlock()
	if d.check("vkGetQueryPoolResults", result) != nil || result == raw.NotReady {
		return nil
	}
	mask, times := uint64(1)<<d.families[d.family].TimestampValidBits-1, make([]time.Duration, count-1)
	for i := range times {
		times[i] = time.Duration(float64((ticks[i+1]-ticks[i])&mask) * float64(d.limits.TimestampPeriod))
	}
	return times
}

func (r *recording) makeLaps(dispatches int) (err error) {
	if d := r.d; d.families[d.family].TimestampValidBits > 0 {
		r.laps.count = uint32(dispatches) + 3
		r.laps.pool, err = d.newTimestamps(r.laps.count)
	}
	return err
}

// lap writes the next timestamp, and keeps later commands from overlapping those that it times.
func (w *writer) lap() {
	l, api := &w.laps, w.d.api
	if l.pool == 0 {
		return
	}
	if l.written == 0 {
		api.CmdResetQueryPool(w.cb, l.pool, 0, l.count)
	}
	api.CmdWriteTimestamp(w.cb, raw.PipelineStageBottomOfPipeBit, l.pool, l.written)
	api.Commands.CmdPipelineBarrier(w.cb, w.stages, w.stages, 0, 0, nil, 0, nil, 0, nil)
	l.written++
}

// Laps gives how long the last Run of a timed batch took over its uploads, each dispatch and its downloads.
func (r *recording) Laps() []time.Duration {
	if r.wall == 0 || r.laps.pool == 0 || r.d.enter(true) != nil {
		return nil
	}
	defer r.d.leave()
	return r.d.between(r.laps.pool, r.laps.count)
}
