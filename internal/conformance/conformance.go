// Package conformance is the suite that shows that a target computes what the language
// says. The tests run it on every target, and `lux check` on a user's device.
package conformance

import (
	"context"
	"errors"
	"sync"

	"github.com/lux/lux"
)

// A Case is one compile and its runs. Cases share nothing that a failure could spoil, and may run at once.
type Case struct {
	// Name is unique in its group.
	Name string
	// Run gives an error for each operation that is wrong, and notes on how close to their bounds the others came.
	// A Vulkan target must be given as opts.Device.
	Run func(ctx context.Context, opts lux.Options) (notes []string, err error)
}

// ErrLacking is the error of a case that needs a type which the device lacks, and which lux would compute on the host.
var ErrLacking = errors.New("the device lacks a 64-bit type")

// A Group is cases of one kind. They are made when first asked for, and keep their expected results.
type Group struct {
	Name  string
	Cases func() []Case
}

// Groups is the whole suite.
var Groups = []Group{
	group("arithmetic", arithmetic),
	group("kernels", patterns),
	group("conversions", conversionsAndParameters),
	group("halves", everyHalfAndEveryTie),
	group("fixedpoint", fixedPoints),
	group("widening", widenings),
	group("remainders", remainders),
	group("random", randomNumbers),
	group("strict", strictness),
	group("maths", maths),
}

func group(name string, suites func() []suite) Group {
	return Group{name, sync.OnceValue(func() (cases []Case) {
		for _, s := range suites() {
			cases = append(cases, s.cases()...)
		}
		return cases
	})}
}
