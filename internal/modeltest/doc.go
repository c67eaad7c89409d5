// Package modeltest tests buffers and runs together: random sequences of operations,
// on every target at once, against a model in plain Go.
//
//	go test -race ./internal/modeltest -run Sequences -sequences 100000 -timeout 0
package modeltest
