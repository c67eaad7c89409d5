package plan

import (
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
)

func TestOnlyACallThatWasQuickWithTheSameScalarsIsBrief(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var takes time.Duration
		var told bool
		b := hostBinding(1, func(_ []unsafe.Pointer, _ []byte, _ unsafe.Pointer, _, _ int64, brief bool) error {
			told = brief
			time.Sleep(takes)
			return nil
		})
		b.WriteArgs = func(args []byte, scalars []uint64) { args[0] = byte(scalars[0]) }
		e, buffers := NewExecutor(nil), pair(zeros(1), zeros(1))
		for i, run := range []struct {
			scalar uint64
			takes  time.Duration
			brief  bool
		}{
			{1, time.Millisecond, false},
			{1, time.Millisecond, true},
			{2, time.Millisecond, false},
			{2, time.Minute, true},
			{2, time.Millisecond, false},
			{2, time.Millisecond, true},
		} {
			takes = run.takes
			if expectCause(t, e.Run(t.Context(), b, buffers, []uint64{run.scalar}), nil); told != run.brief {
				t.Errorf("run %d was told that it is brief: %v", i, told)
			}
		}
	})
}
