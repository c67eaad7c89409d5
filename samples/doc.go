// Package samples holds, in its folders, real pipelines that can be imported. Most have a
// hand-written schedule for the GPU and one for the processor. Those in guidedfilter,
// lanczosresize, canny, stereo, lucaskanade and clahe have none, and leave it to lux.
package samples
