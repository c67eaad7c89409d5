// Package preview shows a pipeline, a stream or any buffer in a window, with a slider for each parameter:
//
//	w, err := preview.New(preview.Options{Title: "Sharpen", Program: unsharp.New().Program})
//	err = w.Open("photo.jpg")
//	err = w.Run(ctx) // on the main goroutine, until the window is closed
//
// Opening the window needs cgo, for GLFW. Without it the package builds, and Run says so.
// docs/window.md describes the controls.
package preview
