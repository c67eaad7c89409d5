package vk

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// ParseOptions reads DEVICE@PROFILE@MEMORY, such as "1@pi@256MiB", into Select, Profile and MemoryLimit.
// Each part may be left out, as in "@mali" or "radeon@2GiB".
func ParseOptions(text string) (o Options, err error) {
	parts := strings.Split(text, "@")
	o.Select = parts[0]
	for _, part := range parts[1:] {
		isSize := part != "" && strings.ContainsRune("0123456789.+-", rune(part[0]))
		switch {
		case part == "":
			err = fmt.Errorf("%q has an @ with no profile or size after it", text)
		case isSize && o.MemoryLimit == 0:
			o.MemoryLimit, err = parseSize(part)
		case !isSize && o.Profile == Native:
			o.Profile = Profile(strings.ToLower(part))
			err = o.Profile.check()
		default:
			err = fmt.Errorf("%q has more than one profile, or more than one size", text)
		}
		if err != nil {
			return Options{}, err
		}
	}
	return o, nil
}

// parseSize insists on a unit, as a bare 256 is not meant as bytes.
func parseSize(text string) (int, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt || strings.TrimRight(text, "0123456789") != text {
		return 0, fmt.Errorf("%q is not a size of memory, such as 256MiB or 2GiB", text)
	}
	return int(bytes), nil
}

// Guise is an open device's profile and memory limit as [ParseOptions] reads them, such as "@pi@256MiB".
// It is empty for the device as it is.
func (i Info) Guise() (text string) {
	if i.Profile != Native {
		text = "@" + string(i.Profile)
	}
	switch {
	case i.MemoryLimit <= 0:
	case i.MemoryLimit%(1<<20) == 0:
		text += fmt.Sprintf("@%dMiB", i.MemoryLimit>>20)
	default:
		text += fmt.Sprintf("@%dB", i.MemoryLimit)
	}
	return text
}

// Label is the name, with any guise. Measurements are filed under it, so that a stand-in's never pass for the device's own.
func (i Info) Label() string { return strings.TrimSpace(i.Name + " " + i.Guise()) }
