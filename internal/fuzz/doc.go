// Package fuzz is the differential test of the compiler: random pipelines,
// schedules and buffers must give what the evaluator gives.
//
// A case is a few lines of Go, kept as trees so that they can be shrunk. Their text
// is interpreted through the public API, so the test that is printed for a failure
// is exactly what ran. Cases run in worker processes, which may crash.
// See docs/fuzzing.md.
package fuzz
