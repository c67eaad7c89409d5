// Package lower turns an algorithm, a schedule, buffer shapes and a device's
// capabilities into the statement that a plan runs: checks, allocations and
// launches of kernels.
package lower

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
)

// Config is what lowering starts from.
type Config struct {
	// Graph is normalized.
	Graph *ir.Graph
	// Schedule is nil if only the checks are wanted.
	Schedule *schedule.Resolved
	// Known gives what is known of shapes: for a Shape variable, a constant or a
	// form that shows what it is a multiple of.
	Known map[*ir.Var]*ir.Expr
	// Device is nil if everything runs on the host.
	Device *plan.Capabilities
	// Host describes its vectors. The zero value suits any.
	Host schedule.Machine
	// Observe, if not nil, sees the program after each pass, and may stop lowering.
	Observe func(pass string, program ir.Stmt) error
}

// A pass either rewrites the whole program, or each kernel that it applies to.
type pass struct {
	name    string
	program func(*lowering, ir.Stmt) ir.Stmt
	kernel  func(*lowering, *ir.Launch)
	only    side
}

type side uint8

const (
	anywhere side = iota
	onHost
	onDevice
)

// LastPass names the pass after which kernels are ready for a back end.
const LastPass = "streaming"

var passes = []pass{
	{name: "nest", program: nest},
	{name: "reports", program: extractReports},
	{name: "factor", program: factorStencils},
	{name: "flatten", program: flatten},
	{name: "kernels", program: extractKernels},
	{name: "halves", kernel: expandHalves},
	{name: "threads", kernel: mapThreads, only: onDevice},
	{name: "spans", kernel: addSpans, only: onDevice},
	// A span must be cut before what is carried is loaded at its start.
	{name: "carry", kernel: carryValues},
	{name: "privatize", kernel: privatize},
	// Partitioning needs the loops that unrolling and vectorizing remove.
	{name: "partition grid", program: partitionGrids},
	{name: "partition loops", kernel: partitionLoops, only: onHost},
	{name: "predicate", kernel: predicateTails, only: onDevice},
	{name: "thirds", kernel: cutThirds, only: onHost},
	{name: "unroll", kernel: unroll},
	{name: "reciprocals", kernel: useReciprocals},
	{name: "vectorize", kernel: vectorize},
	{name: "running sums", kernel: vectorizeRunningSums, only: onHost},
	{name: "forward", kernel: forwardStores},
	{name: "lookups", kernel: lookUpGathers, only: onHost},
	{name: "transpose", kernel: transposeAccesses, only: onHost},
	{name: "dense loads", kernel: densifyLoads, only: onHost},
	{name: "taps", kernel: shuffleTaps, only: onHost},
	{name: "interleave", kernel: interleaveStores, only: onHost},
	{name: "mask", kernel: maskTails, only: onHost},
	{name: "words", kernel: accessWords, only: onDevice},
	// A device's lanes are scalars from here on, so they share as its unrolled rows do.
	{name: "share", kernel: shareTaps},
	{name: "read ahead", kernel: readAhead, only: onHost},
	{name: "atomics", kernel: expandAtomics},
	// Casts saturate at their own type's limits, which widening forgets.
	{name: "casts", kernel: expandCasts},
	{name: "widen", kernel: widen, only: onDevice},
	{name: "memory", kernel: placeMemory},
	{name: "trips", kernel: countTrips, only: onDevice},
	{name: "gang", kernel: gangBlocks, only: onDevice},
	{name: "pool", program: poolBuffers},
	// Hoisting hides what is known of shapes, so it follows all that needs that. It
	// precedes the expansions, so that the host computes uniform values exactly.
	{name: "hoist", kernel: hoistScalars},
	{name: "maths", kernel: expandMaths},
	{name: "division", kernel: expandDivision},
	{name: "buffers", kernel: listBuffers},
	{name: LastPass, kernel: streamStores, only: onHost},
}

type lowering struct {
	Config
	s        *simplify.Simplifier
	shapes   *ir.Rewriter
	analysis *bounds.Analysis
	regions  *bounds.Regions
	threads  *ir.Expr
	// layouts says how each Func that has memory is laid out in it.
	layouts map[*ir.Func]*layout
	// produced has the region of each Func where it is computed.
	produced map[*ir.Func]ir.Box
	// hostVars are the variables of loops outside kernels.
	hostVars map[*ir.Var]bool
	// expansions holds what the inliner has found of each Func's short reductions.
	expansions map[*ir.Func]int64
	errs       []error
}

func (l *lowering) fail(pos ir.Pos, format string, args ...any) {
	err := ir.Errorf(pos, format, args...)
	if !slices.ContainsFunc(l.errs, func(old error) bool { return old.Error() == err.Error() }) {
		l.errs = append(l.errs, err)
	}
}

// Lower runs the passes.
func Lower(cfg Config) (ir.Stmt, error) {
	l := &lowering{Config: cfg, s: simplify.New(), threads: newThreads(), layouts: map[*ir.Func]*layout{}, produced: map[*ir.Func]ir.Box{}, hostVars: map[*ir.Var]bool{}, expansions: map[*ir.Func]int64{}}
	checks, err := l.inferRegions()
	if err != nil {
		return nil, err
	}
	if checks = ir.Seq(l.s.Stmt(l.checkBounds()), checks); cfg.Schedule == nil {
		return checks, nil
	}
	var program ir.Stmt
	for _, p := range passes {
		program = l.run(p, program)
		if len(l.errs) > 0 {
			return nil, errors.Join(l.errs...)
		}
		if cfg.Observe != nil {
			if err := cfg.Observe(p.name, program); err != nil {
				return nil, fmt.Errorf("after pass %q: %w", p.name, err)
			}
		}
	}
	return ir.Seq(checks, program), nil
}

func (l *lowering) run(p pass, program ir.Stmt) ir.Stmt {
	if p.program != nil {
		return p.program(l, program)
	}
	for _, launch := range ir.All[*ir.Launch](program) {
		if p.only == anywhere || (p.only == onDevice) == launch.Kernel.Device {
			p.kernel(l, launch)
		}
	}
	return program
}

// constant gives a coordinate's value, if it has only one.
func (l *lowering) constant(e *ir.Expr) (int64, bool) { return l.s.Expr(e).AsInt() }

// substitute simplifies s with value in the place of v.
func (l *lowering) substitute(s ir.Stmt, v *ir.Var, value *ir.Expr) ir.Stmt {
	return l.s.Substituted(s, map[*ir.Expr]*ir.Expr{v.Expr(): value})
}

// rewrite applies rule to every expression of a kernel, operands first.
func rewrite(k *ir.Kernel, rule func(*ir.Expr) *ir.Expr) { k.Body = ir.BottomUp(rule).Stmt(k.Body) }
