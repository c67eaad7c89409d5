package tuning

import (
	"bytes"
	"testing"

	"github.com/lux/lux/schedule/auto"
)

// FuzzRecord checks that whatever is accepted means what was saved. Its seeds are as editors and Git leave a file.
func FuzzRecord(f *testing.F) {
	var saved bytes.Buffer
	record := Record{Key: Key{Pipeline: "blur", Shapes: []string{"in"}}, TunedMS: 1.5, Choices: []auto.Choice{{Stage: "rows", Lanes: 8}}}
	if err := record.encode(&saved); err != nil {
		f.Fatal(err)
	}
	record.Version = Version
	for _, seed := range [][]byte{
		saved.Bytes(), append([]byte("\uFEFF"), saved.Bytes()...), bytes.ReplaceAll(saved.Bytes(), []byte("\n"), []byte("\r\n")),
	} {
		if _, err := decode(seed); err != nil {
			f.Errorf("%q: %v", seed, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := decode(data); err == nil && r.checksum() != record.checksum() {
			t.Errorf("it reads as %+v", r)
		}
	})
}
