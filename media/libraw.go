package media

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"structs"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/internal/dynlib"
)

// ErrNoLibRaw is the cause when a camera raw file cannot be read because LibRaw cannot be loaded.
var ErrNoLibRaw = errors.New("camera raw files need LibRaw 0.20 or later")

// libRaw is the part of LibRaw's C API that unpacking needs.
type libRaw struct {
	init                func(flags uint32) *libRawData
	close               func(*libRawData)
	strerror            func(status int32) string
	setDataErrorHandler func(h *libRawData, handler uintptr, damaged *bool)
	openBuffer          func(h *libRawData, data *byte, size uintptr) int32
	unpack, raw2image   func(*libRawData) int32
	subtractBlack       func(*libRawData)
	adjustSizes         func(*libRawData) int32
	params              func(*libRawData) *libRawParams
	rawWidth, rawHeight func(*libRawData) int32
	width, height       func(*libRawData) int32
	maximum             func(*libRawData) int32
	color               func(h *libRawData, row, column int32) int32
	camMul, preMul      func(h *libRawData, channel int32) float32
	rgbCam              func(h *libRawData, row, column int32) float32

	// onDataError replaces a handler that prints a warning and lets the decoder carry on.
	onDataError uintptr
}

// LibRaw's statuses for input that is corrupt, or ends early.
const (
	libRawDataError = -100008
	libRawIOError   = -100009
)

// libRawData is the start of libraw_data_t, for the two fields that have no getter.
// Like libRawParams, it stops before the first difference between 0.20, 0.21 and 0.22.
type libRawData struct {
	_     structs.HostLayout
	image *[4]uint16
	_     [8]uint16 // sizes and margins
	_     uint32    // raw_pitch
	_     float64   // pixel_aspect
	flip  int32
}

// libRawParams is the start of libraw_iparams_t.
type libRawParams struct {
	_            structs.HostLayout
	_            [4]byte // guard
	maker, model [64]byte
	_            [3][64]byte // software, and normalised names
	_            [2]uint32   // maker_index, raw_count
	dngVersion   uint32
	isFoveon     uint32
	colors       int32
	filters      uint32
	_            [2][36]byte // X-Trans patterns
	colorNames   [5]byte
}

var loadLibRaw = sync.OnceValues(func() (*libRaw, error) { return openLibRaw(libRawNames()...) })

// libRawNames lists the thread-safe builds, newest first.
func libRawNames() []string {
	if path := os.Getenv("LUX_LIBRAW"); path != "" {
		return []string{path}
	}
	switch runtime.GOOS {
	case "windows":
		return []string{"libraw.dll", "raw_r.dll", "libraw_r-25.dll", "libraw_r-24.dll", "libraw_r-23.dll"}
	case "darwin":
		return []string{"libraw_r.dylib", "/opt/homebrew/lib/libraw_r.dylib", "/opt/local/lib/libraw_r.dylib"}
	}
	return []string{"libraw_r.so.25", "libraw_r.so.24", "libraw_r.so.23", "libraw_r.so.20", "libraw_r.so"}
}

func openLibRaw(names ...string) (*libRaw, error) {
	lib := new(libRaw)
	if err := lib.bind(names); err != nil {
		return nil, fmt.Errorf("%w: install it (apt install libraw-bin, brew install libraw) or set LUX_LIBRAW (%w)",
			ErrNoLibRaw, err)
	}
	lib.onDataError = purego.NewCallback(func(damaged *bool, _, _ uintptr) uintptr {
		*damaged = true
		return 0
	})
	return lib, nil
}

func (l *libRaw) bind(names []string) error {
	library, err := dynlib.Open(names...)
	if err != nil {
		return err
	}
	for name, function := range map[string]any{
		"libraw_init":                   &l.init,
		"libraw_close":                  &l.close,
		"libraw_strerror":               &l.strerror,
		"libraw_set_dataerror_handler":  &l.setDataErrorHandler,
		"libraw_open_buffer":            &l.openBuffer,
		"libraw_unpack":                 &l.unpack,
		"libraw_raw2image":              &l.raw2image,
		"libraw_subtract_black":         &l.subtractBlack,
		"libraw_adjust_sizes_info_only": &l.adjustSizes,
		"libraw_get_iparams":            &l.params,
		"libraw_get_raw_width":          &l.rawWidth,
		"libraw_get_raw_height":         &l.rawHeight,
		"libraw_get_iwidth":             &l.width,
		"libraw_get_iheight":            &l.height,
		"libraw_get_color_maximum":      &l.maximum,
		"libraw_COLOR":                  &l.color,
		"libraw_get_cam_mul":            &l.camMul,
		"libraw_get_pre_mul":            &l.preMul,
		"libraw_get_rgb_cam":            &l.rgbCam,
	} {
		if err := library.Bind(function, name); err != nil {
			return err
		}
	}
	return nil
}
