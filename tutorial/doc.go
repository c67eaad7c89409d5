// Package tutorial teaches lux in short lessons. Each is a file in this folder, and an example that go test checks:
//
//	go test ./tutorial -run Example_gradient -v
//
// docs/tutorial.md lists them.
package tutorial
