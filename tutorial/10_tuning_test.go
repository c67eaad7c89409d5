package tutorial_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 10: reading lux's own schedule, and improving it by measuring.
func Example_tuning() {
	b := newBoxBlur()
	picture := b.in.Bind(ramp(640, 480))
	p, err := lux.Compile(lux.Options{Target: "cpu"}, b.out)
	check(err)
	defer p.Close()

	// Explain gives the automatic schedule for these shapes as Go, with a reason for each stage. Paste it, and edit it.
	explained := buffer.Must(p.Explain(picture))
	fmt.Println(strings.Contains(explained.Source, "func completeSchedule("))

	// Tune tries other schedules on this device, checks each result, and saves the quickest.
	// By default it takes a minute, and saves where later programs of yours will find it.
	dir := buffer.Must(os.MkdirTemp("", "tuned"))
	defer os.RemoveAll(dir)
	result := buffer.Must(p.Tune(ctx, lux.TuneOptions{MinCandidates: 3, Dir: dir}, picture))
	fmt.Println(result.Best <= result.Untuned)

	// To ship the winner, embed that folder and give it as Tuned.
	shipped, err := lux.Compile(lux.Options{Target: "cpu", Tuned: os.DirFS(dir)}, b.out)
	check(err)
	defer shipped.Close()
	check(shipped.Prepare(picture))
	fmt.Println(shipped.Stats().Tuned, "tuned version")

	// Output:
	// true
	// true
	// 1 tuned version
}
