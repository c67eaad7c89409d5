// Package samples holds, in its folders, real pipelines that can be imported. Each
// has a hand-written schedule for the GPU and one for the processor.
package samples
