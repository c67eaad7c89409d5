package interp

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/plan"
)

const (
	barrier     = "OpControlBarrier %2 %2 %264;"
	storeResult = "OpStore %myOut %r;"
	// neighbour is the index of another lane of the workgroup.
	neighbour = "%n = OpBitwiseXor %u %lane %1;"
	// unknown is a word of which only the low byte is known.
	unknown = "%garbage = OpLoad %u %myTemp; %high = OpShiftLeftLogical %u %garbage %8; %w = OpBitwiseOr %u %high %x;"
)

func when(cond, body string) string {
	return "%c = " + cond + "; OpSelectionMerge %end None; OpBranchConditional %c %then %end; %then = OpLabel;" + body + "; OpBranch %end; %end = OpLabel;"
}

// repeat runs body while its counter %k is less than a limit.
func repeat(limit, body string) string {
	return "OpStore %own %0; OpBranch %head; %head = OpLabel; %k = OpLoad %u %own; %more = OpULessThan %bool %k " + limit +
		"; OpLoopMerge %done %next None; OpBranchConditional %more %next %done; %next = OpLabel;" + body +
		"; %k1 = OpIAdd %u %k %1; OpStore %own %k1; OpBranch %head; %done = OpLabel;"
}

// Each body is wrong with one text in the place of its ?, and right with another.
var mistakes = []struct {
	name, body, wrong, right string
	fault                    Fault
	says                     string
}{
	{"signed remainder", "%r = ? %u %x %3", "OpSRem", "OpUDiv", Unsupported, "opcode 138"},
	{"a power", "%r = OpExtInst %f %glsl ? %xf %xf", "Pow", "NMin", Unsupported, "instruction 26"},
	{"an unused division by zero", "%r = OpUDiv %u %1 ?", "%x", "%1", Undefined, "divided by zero"},
	{"a float that is too large", "%a = OpBitcast %f %1; %b = OpFDiv %f %1f ?; %r = OpConvertFToS %u %b", "%a", "%2f", Undefined, "+Inf does not fit"},
	{"NaN as an integer", "%a = OpFDiv %f %0f ?; %r = OpConvertFToS %u %a", "%0f", "%1f", Undefined, "NaN does not fit"},
	{"a negative float as unsigned", "%a = OpFNegate %f %1f; %r = ? %u %a", "OpConvertFToU", "OpConvertFToS", Undefined, "-1 does not fit"},
	{"a write to an input", "OpStore ? %x", "%myIn", "%myOut", Undefined, "bound for reading"},
	{"a long shift", "%r = OpShiftLeftLogical %u %x ?;" + storeResult, "%32", "%31", UnknownValue, "shifts by the width"},
	{
		"a long shift that is chosen", "%a = OpShiftRightLogical %u %x %32; %c = OpULessThan %bool %x ?; %r = OpSelect %u %c %a %x;" + storeResult,
		"%1", "%0", UnknownValue, "shifts by the width",
	},
	{
		"a negative root", "%a = OpFSub %f %1f ?; %b = OpExtInst %f %glsl Sqrt %a; %r = OpBitcast %u %b;" + storeResult,
		"%2f", "%1f", UnknownValue, "square root",
	},
	{
		"the least of NaNs", "%a = OpFDiv %f %0f ?; %b = OpGroupNonUniformFMin %f %3 Reduce %a; %r = OpBitcast %u %b;" + storeResult,
		"%0f", "%1f", UnknownValue, "only NaNs",
	},

	{"a load past the end", "%j = OpIAdd %u %i ?; %a = OpAccessChain %p %in %0 %j; %r = OpLoad %u %a", "%1", "%0", OutOfRange, "bytes 64 to 68 of in"},
	{"a store before the start", "%j = OpISub %u %i ?; %a = OpAccessChain %p %out %0 %j; OpStore %a %x", "%1", "%0", OutOfRange, "indexed by -1"},
	{"past shared memory", "%a = OpAccessChain %s %shared ?; OpStore %a %x", "%i", "%lane", OutOfRange, "indexed by 8"},
	{"past a vector", "%r = OpVectorExtractDynamic %u %localID ?", "%3", "%2", OutOfRange, "component 3"},
	{"an atomic past the end", "%a = OpAccessChain %p %temp %0 ?; %r = OpAtomicIAdd %u %a %1 %0 %x", "%16", "%8", OutOfRange, "bytes 64 to 68 of temp"},

	{"an unset variable", "?; %r = OpLoad %u %own;" + storeResult, "", "OpStore %own %x", UnknownValue, "a read of the variable"},
	{
		"what the last workgroup left", when("OpULessThan %bool %group ?", "OpStore %myShared %x") + "%r = OpLoad %u %myShared;" + storeResult,
		"%1", "%2", UnknownValue, "a read of the shared memory",
	},
	{"an unset intermediate", "?; %r = OpLoad %u %myTemp;" + storeResult, "", "OpStore %myTemp %x", UnknownValue, "a read of temp where nothing was written"},
	{"padding that is not masked", unknown + "%r = OpBitwiseAnd %u %w ?;" + storeResult, "%264", "%255", UnknownValue, "output out"},
	{"an unknown place", unknown + "%j = OpBitwiseAnd %u ? %1; %a = OpAccessChain %p %temp %0 %j; %r = OpAtomicOr %u %a %1 %0 %0", "%garbage", "%w", UnknownValue, "the place of a write"},
	{
		"a load from an unknown place", unknown + "%j = OpBitwiseAnd %u ? %7; %a = OpAccessChain %p %in %0 %j; %r = OpLoad %u %a;" + storeResult,
		"%garbage", "%w", UnknownValue, "output out",
	},
	{"an unknown branch", unknown + when("OpIEqual %bool %w %x", "OpStore ? %x"), "%myOut", "%own", UnknownValue, "a branch"},
	{
		"a value from an unknown branch", unknown + "OpStore %own %x;" + when("OpIEqual %bool ? %x", "OpStore %own %1") + "%r = OpLoad %u %own;" + storeResult,
		"%w", "%x", UnknownValue, "output out",
	},
	{"an unknown loop", unknown + "%limit = OpBitwiseAnd %u ? %3;" + repeat("%limit", ""), "%garbage", "%w", UnknownValue, "whether a loop goes on"},
	{"an atomic sum on nothing", "?; %old = OpAtomicIAdd %u %myTemp %1 %0 %x; %r = OpLoad %u %myTemp;" + storeResult, "", "OpStore %myTemp %0", UnknownValue, "temp"},

	{"a barrier in a branch", when("OpULessThan %bool ? %1", barrier), "%lane", "%group", DivergentBarrier, "1 of 8"},
	{"a barrier in a loop", repeat("?", barrier), "%lane", "%group", DivergentBarrier, "7 of 8"},
	{"an early return", "%c = OpIEqual %bool ? %0; OpSelectionMerge %end None; OpBranchConditional %c %then %end; %then = OpLabel; OpReturn; %end = OpLabel;" + barrier,
		"%lane", "%group", DivergentBarrier, "7 of 8"},

	{"lanes that store one word", "%a = OpAccessChain %s %shared ?; OpStore %a %1", "%0", "%lane", Race, "invocation 0 of the same workgroup"},
	{"workgroups that store one word", "%a = OpAccessChain %p %out %0 ?; OpStore %a %1", "%lane", "%i", Race, "another workgroup"},
	{"a store among atomics", "%a = OpAccessChain %p %temp %0 %0; %r = OpAtomicOr %u %a %1 %0 %1; OpStore ? %1", "%myTemp", "%myOut", Race, "byte 0 of temp"},
	{
		"a read after a write", "OpStore %myShared %x; ?" + neighbour + "%a = OpAccessChain %s %shared %n; %r = OpLoad %u %a;" + storeResult,
		"", barrier, UnknownValue, "races with",
	},
	{
		"a barrier that orders no memory", "OpStore %myShared %x; OpControlBarrier %2 %2 ?;" + neighbour + "%a = OpAccessChain %s %shared %n; %r = OpLoad %u %a;" + storeResult,
		"%0", "%264", UnknownValue, "races with",
	},
	{
		"a write after a read", "OpStore %myShared %x;" + barrier + neighbour + "%a = OpAccessChain %s %shared %n; %r = OpLoad %u %a;" + storeResult + "? OpStore %myShared %0",
		"", barrier, UnknownValue, "races with",
	},
	{
		"a buffer across a workgroup's barrier", "OpStore %myTemp %x;" + barrier + "%n = OpBitwiseXor %u %i ?; %a = OpAccessChain %p %temp %0 %n; %r = OpLoad %u %a;" + storeResult,
		"%1", "%0", UnknownValue, "races with",
	},
	{
		"a read of what another workgroup writes", "OpStore %myTemp %x; %n = OpBitwiseAnd %u %i ?; %a = OpAccessChain %p %temp %0 %n; %r = OpLoad %u %a;" + storeResult,
		"%7", "%31", UnknownValue, "races with",
	},
}

func expect(t *testing.T, err error, fault Fault, says string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), string(fault)) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v\nwant %v, with %q", err, fault, says)
	}
}

func TestMistakesAreTrapped(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.name, func(t *testing.T) {
			try := func(text string) error {
				return newBench(t, nil).run(nil, assemble(t, "", strings.Replace(m.body, "?", text, 1)))
			}
			expect(t, try(m.wrong), m.fault, m.says)
			must(t, try(m.right))
		})
	}
}

// The grid is run twice to find out, and must take effect once.
func TestARacingReadThatIsThrownAwayIsNoFault(t *testing.T) {
	b := newBench(t, nil)
	must(t, b.run(nil, assemble(t, "", "OpStore %myOut %x"),
		assemble(t, "", "%a = OpAccessChain %p %out %0 %0; %unused = OpLoad %u %a; %old = OpLoad %u %myOut; %r = OpIAdd %u %old %1;"+storeResult)))
	for i, v := range b.output() {
		if v != uint32(i)+1 {
			t.Errorf("word %d is %d", i, v)
		}
	}
}

func TestNothingOrdersThePiecesOfAGrid(t *testing.T) {
	fill, use := assemble(t, "", "OpStore %myTemp %x"), assemble(t, "", "%r = OpLoad %u %myTemp;"+storeResult)
	pieces := func(i int, d *plan.Dispatch) { d.Task.Disjoint = i > 0 }
	must(t, newBench(t, nil).run(nil, fill, fill, use))
	expect(t, newBench(t, nil).run(pieces, fill, fill), Race, "another workgroup")
	expect(t, newBench(t, nil).run(pieces, fill, use), UnknownValue, "races with")
	expect(t, newBench(t, nil).run(func(i int, d *plan.Dispatch) { d.Task.Disjoint = i == 2 }, fill, use, fill), UnknownValue, "races with")
}

func TestAnIntermediateCannotRelyOnItsArena(t *testing.T) {
	fill, idle, use := assemble(t, "", "OpStore %myTemp %x"), assemble(t, "", ""), assemble(t, "", "%r = OpLoad %u %myTemp;"+storeResult)
	anotherAt := func(turn int) func(int, *plan.Dispatch) {
		return func(i int, d *plan.Dispatch) {
			if i == turn {
				d.Slots = slices.Clone(d.Slots)
			}
		}
	}
	must(t, newBench(t, nil).run(nil, fill, idle, use))
	expect(t, newBench(t, nil).run(anotherAt(1), fill, use), UnknownValue, "nothing was written")
	expect(t, newBench(t, nil).run(anotherAt(1), fill, idle, use), UnknownValue, "nothing was written")
}

func TestLimitsAreEnforced(t *testing.T) {
	code := assemble(t, "", repeat("%8", ""))
	must(t, newBench(t, func(o *Options) { o.Capabilities.MaxLoopTrips = 9 }).run(nil, code))
	for says, lower := range map[string]func(*plan.Capabilities){
		"8 invocations":    func(c *plan.Capabilities) { c.MaxThreads = 7 },
		"workgroups":       func(c *plan.Capabilities) { c.MaxGroups = 1 },
		"32 bytes of":      func(c *plan.Capabilities) { c.MaxSharedBytes = 31 },
		"3 buffers":        func(c *plan.Capabilities) { c.MaxStorageBuffers = 2 },
		"in has 64 bytes":  func(c *plan.Capabilities) { c.MaxBindingBytes = 48 },
		"loops 8 times":    func(c *plan.Capabilities) { c.MaxLoopTrips = 8 },
		"needs capability": func(c *plan.Capabilities) { c.SubgroupArithmetic = false },
	} {
		expect(t, newBench(t, func(o *Options) { lower(&o.Capabilities) }).run(nil, code), PastALimit, says)
	}
}

func TestFreedMemoryIsOutOfRange(t *testing.T) {
	b := newBench(t, nil)
	b.bases[0].Memory.Free()
	expect(t, b.run(nil, assemble(t, "", "")), OutOfRange, "freed")
}
