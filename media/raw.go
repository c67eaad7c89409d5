package media

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

var errUnknownRaw = errors.New("LibRaw cannot identify this raw file: it is truncated, or its camera is not supported")

// rawReader is one use of LibRaw.
type rawReader struct {
	lib     *libRaw
	handle  *libRawData
	damaged *bool // set by LibRaw's callback
}

// readRaw unpacks a camera's file. LibRaw does none of the developing.
func readRaw(file *io.SectionReader) (*File, error) {
	lib, err := loadLibRaw()
	if err != nil {
		return nil, err
	}
	if file.Size() > math.MaxInt32 { // LibRaw's own limit
		return nil, errors.New("it is no picture or array, and is over the limit of 2 GiB for a camera raw file")
	}
	data, err := section(file, 0, file.Size())
	if err != nil {
		return nil, err
	}
	r := rawReader{lib, lib.init(0), new(bool)}
	if r.handle == nil {
		return nil, errors.New("LibRaw is out of memory")
	}
	var pins runtime.Pinner
	pins.Pin(&data[0])
	pins.Pin(r.damaged)
	defer pins.Unpin()
	defer lib.close(r.handle)
	lib.setDataErrorHandler(r.handle, lib.onDataError, r.damaged)
	if lib.openBuffer(r.handle, &data[0], uintptr(len(data))) != 0 {
		return nil, errUnknownRaw
	}
	return r.unpack()
}

func (r rawReader) unpack() (*File, error) {
	if err := checkSize(int(r.lib.rawWidth(r.handle)), int(r.lib.rawHeight(r.handle))); err != nil {
		return nil, err
	}
	if _, err := r.pattern(); err != nil {
		return nil, err
	}
	for _, step := range []func(*libRawData) int32{r.lib.unpack, r.lib.raw2image} {
		if err := r.check(step(r.handle)); err != nil {
			return nil, err
		}
	}
	r.lib.subtractBlack(r.handle)
	raw, err := r.metadata()
	if err != nil {
		return nil, err
	}
	mosaic, o := r.mosaic(), orientation(r.handle.flip&7)
	if width, height := o.size(mosaic.width, mosaic.height); !r.developsTo(width, height) {
		return nil, r.refuse("a sensor whose pixels are diagonal or not square")
	}
	return newMosaic(mosaic, raw, o)
}

func (r rawReader) check(status int32) error {
	switch {
	case *r.damaged || status == libRawDataError || status == libRawIOError:
		return errors.New("the raw file is truncated or damaged")
	case status != 0:
		return fmt.Errorf("LibRaw cannot unpack this file from the %s: %s", r.camera(), r.lib.strerror(status))
	}
	return nil
}

func (r rawReader) camera() string {
	params := r.lib.params(r.handle)
	return strings.TrimSpace(cString(params.maker[:]) + " " + cString(params.model[:]))
}

func (r rawReader) refuse(what string) error {
	return fmt.Errorf("the file from the %s has %s; only Bayer mosaics are supported", r.camera(), what)
}

// pattern refuses by name every sensor that is not Bayer.
func (r rawReader) pattern() (Pattern, error) {
	const xTrans, firstBitPattern = 9, 1000 // lower values of filters are special cases
	params := r.lib.params(r.handle)
	switch {
	case params.isFoveon != 0:
		return Pattern{}, r.refuse("a Foveon sensor")
	case params.filters == xTrans:
		return Pattern{}, r.refuse("an X-Trans sensor")
	case params.colors == 1:
		return Pattern{}, r.refuse("a monochrome sensor")
	case params.filters == 0:
		return Pattern{}, r.refuse("already been demosaiced (linear DNG, or small raw)")
	case params.filters < firstBitPattern || params.filters != params.filters&0xff*0x01010101:
		return Pattern{}, r.refuse("a colour filter that does not repeat every 2x2 pixels")
	}
	var cell []byte
	for site := range int32(4) {
		cell = append(cell, params.colorNames[r.lib.color(r.handle, site/2, site%2)&3])
	}
	pattern, ok := patternNamed(string(cell))
	if !ok {
		return Pattern{}, r.refuse("the colour filter " + string(cell))
	}
	return pattern, nil
}

// metadata is read last, because unpacking may revise the pattern and the levels.
func (r rawReader) metadata() (Raw, error) {
	pattern, err := r.pattern()
	raw := Raw{Camera: r.camera(), Pattern: pattern, White: int(r.lib.maximum(r.handle)), Balance: r.balance()}
	for i := range int32(len(raw.Matrix)) {
		raw.Matrix[i] = r.lib.rgbCam(r.handle, i/3, i%3)
	}
	switch {
	case err != nil:
	case raw.White <= 0:
		err = errors.New("the raw file is damaged: its white level is not above its black level")
	case raw.Matrix == identity && r.lib.params(r.handle).dngVersion == 0: // a DNG file has its own
		err = fmt.Errorf("this LibRaw does not know the colours of the %s; install a newer one, or convert the file to DNG", raw.Camera)
	}
	return raw, err
}

// balance is the white balance as shot or, where the camera recorded none, for daylight.
func (r rawReader) balance() [3]float32 {
	for _, get := range []func(*libRawData, int32) float32{r.lib.camMul, r.lib.preMul} {
		m := [3]float32{get(r.handle, 0), get(r.handle, 1), get(r.handle, 2)}
		if least := slices.Min(m[:]); least > 0 {
			return [3]float32{m[0] / least, m[1] / least, m[2] / least}
		}
	}
	return [3]float32{1, 1, 1}
}

func (r rawReader) size() (width, height int) {
	return int(r.lib.width(r.handle)), int(r.lib.height(r.handle))
}

// mosaic copies the visible area out of LibRaw's image, where three of each pixel's four channels are 0.
func (r rawReader) mosaic() planes[uint16] {
	width, height := r.size()
	pix := mapSlice(unsafe.Slice(r.handle.image, width*height), func(c [4]uint16) uint16 { return c[0] | c[1] | c[2] | c[3] })
	return planes[uint16]{width, height, 1, pix}
}

// developsTo reports whether the finished picture has this size. It leaves LibRaw's sizes changed.
func (r rawReader) developsTo(width, height int) bool {
	r.lib.adjustSizes(r.handle)
	w, h := r.size()
	return w == width && h == height
}

func cString(field []byte) string {
	text, _, _ := strings.Cut(string(field), "\x00")
	return text
}
