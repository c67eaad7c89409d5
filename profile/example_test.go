package profile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/profile"
)

func Example() {
	x := lux.NewVar("x")
	squares := lux.Define("squares", lux.Vars{x}, x.Mul(x))
	p, err := lux.Compile(lux.Options{Target: "cpu"}, squares)
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()
	out := buffer.Must(buffer.New[int32](1000))
	defer out.Close()

	var times profile.Profile
	ctx := profile.With(context.Background(), &times)
	for range 3 {
		if err := p.Run(ctx, squares.Into(out)); err != nil {
			log.Panic(err)
		}
	}
	stages, _ := times.Totals() // or WriteTable, or WriteTrace
	fmt.Println(stages[0].Name, "ran", stages[0].Count, "times")
	// Output: squares ran 3 times
}
