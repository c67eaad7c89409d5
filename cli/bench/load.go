package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lux/lux/internal/wholefile"
)

// maxReportBytes is over a hundred times what all the samples take on eight devices.
const maxReportBytes = 64 << 20

// Load reads a report that was saved as JSON, by this release or any earlier one.
func Load(path string) (*Report, error) {
	report, err := load(path)
	return report, wholefile.Error("read", path, err)
}

func load(path string) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// PowerShell redirects a command's output to UTF-16.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxReportBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxReportBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB for a benchmark's results", maxReportBytes>>20)
	}
	var report Report
	switch err := json.Unmarshal(text, &report); {
	case report.Version > Version:
		return nil, fmt.Errorf("its format is version %d, and this lux reads up to %d", report.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("it is not what bench --json writes: %w", err)
	case report.Version < 1 || len(report.Devices) == 0:
		return nil, errors.New("it is not what bench --json writes: it has no version or no devices")
	}
	return &report, nil
}
