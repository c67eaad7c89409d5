package preview

import (
	"github.com/lux/lux"
	"github.com/lux/lux/media"
	"github.com/lux/lux/vk"
)

// Options describes a window. The zero value shows buffers and files as they are.
type Options struct {
	Title string
	// Width and Height are in points, which a dense screen shows as several pixels. The default is 1280×800.
	Width, Height int

	// Program's first output is the picture. Its inputs come from Open, Show or a stream.
	Program lux.Program
	// Compile says where it runs. It is always Dynamic.
	Compile lux.Options
	// Args are the values that parameters start at, in place of their defaults and of a file's Metadata.
	Args []lux.Arg
	// Sliders names the parameters that get one, in order. The default is all that have a range, and the booleans, by name.
	Sliders []string
	// Stage names what is shown at first, in place of the output.
	Stage string

	// Mosaic says that the inputs are Bayer mosaics, as a raw file's always is.
	Mosaic bool
	// Framing says how an output of another size lies on the first input, for its alpha and for before and after.
	Framing media.Framing
	// Read says how to read the files that are opened or dropped.
	Read media.Options
	// Metadata, if not nil, gives the parameters that such a file implies, by name and as text, or the reason to refuse it.
	Metadata func(*media.File) (map[string]string, error)
	// SaveAs is the file to save to. If it exists, a number is added to its name. The default
	// is a PNG in the working directory, named after the input, the title and the stage.
	SaveAs string

	// OnEvent sees the keys, and what the mouse does over the picture. It reports whether it has used
	// the event, which the window then ignores. It runs on the window's thread, so it must be quick.
	OnEvent func(*Window, Event) bool
	// Keys says what OnEvent's keys do, for the list of keys.
	Keys map[string]string
	// Overlay draws over the picture, on the window's thread, whenever the window is drawn.
	Overlay func(*Canvas)

	// Presenter, if not nil, is the device that presents. The default is the program's own, or else the best that can.
	Presenter *vk.Device
}
