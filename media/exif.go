package media

import "bytes"

const exifPrefix = "Exif\x00\x00"

// exif is what a camera's notes say about showing a picture.
type exif struct {
	orientation orientation
	// adobeRGB is how cameras mark that space, as they embed no profile.
	adobeRGB bool
}

// readEXIF takes damaged data, which editors often leave behind, as far as it can be read.
func readEXIF(data []byte) exif {
	const tagEXIF, tagColourSpace, tagInterop, tagInteropIndex, notSRGB = 34665, 40961, 40965, 1, 0xffff
	first, _ := readTIFFDirectory(inMemory(bytes.TrimPrefix(data, []byte(exifPrefix))))
	camera := first.child(tagEXIF)
	index, _ := camera.child(tagInterop).bytes(tagInteropIndex)
	return exif{
		orientation: exifOrientation(first.number(tagOrientation, 1)),
		adobeRGB:    camera.number(tagColourSpace, 0) == notSRGB && bytes.HasPrefix(index, []byte("R03")),
	}
}
