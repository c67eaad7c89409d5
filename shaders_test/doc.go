// Package shaders holds the tests of generated code: that each target passes
// the suite in internal/conformance, and what a few shaders look like.
//
// The target is the first subtest's name, so -run /vulkan needs neither LLVM
// nor, with LUX_TEST_NO_VALIDATION set, Khronos's tools. The flag -soak leaves nothing out, -update
// rewrites the snapshots, and -samples tries the maths functions on more operands.
package shaders
