package lower_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/schedule"
)

func TestAnEvenSplitFollowsTheThreadsOfTheRun(t *testing.T) {
	out, s := lux.Define("out", xy, x.Add(y)), schedule.New()
	s.Func(out).SplitEvenly(y, y, yi, 48).Parallel(y)
	launch := ir.All[*ir.Launch](lowered(t, out, s, nil, lower.LastPass))[0]
	for threads, want := range map[int]int64{1: 10, 2: 10, 3: 9, 8: 8, 64: 64, 1000: 128} {
		env := eval.NewEnv()
		env.Threads = threads
		if got := env.Int(launch.Spans[0].Extent()); got != want {
			t.Errorf("%d threads share 512 rows in %d pieces, want %d", threads, got, want)
		}
	}
}
