// Package plan holds the compiled form of a pipeline, and its executor. It knows no compiler.
//
// A [Plan] applied to concrete shapes is a [Binding]: a flat list of tasks. An
// [Executor] runs one, on the host's goroutines and on a [Device].
package plan
