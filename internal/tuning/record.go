package tuning

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lux/lux/schedule/auto"
)

// Version is that of the format of files.
const Version = 1

// A Key says what was tuned.
type Key struct {
	// Pipeline is the name of the first output, and Outline a digest of the names of all the Funcs.
	Pipeline string   `json:"pipeline"`
	Outline  string   `json:"outline"`
	Target   string   `json:"target"`
	Shapes   []string `json:"shapes"`
	// The rest is no part of a file's name, so that a file that differs only here is found, and reported.
	Device      string `json:"device"`
	Fingerprint string `json:"fingerprint"`
}

// A Record is the contents of a file.
type Record struct {
	Version int `json:"version"`
	Key
	// UntunedMS and TunedMS are the times of a run.
	UntunedMS float64 `json:"untuned_ms"`
	TunedMS   float64 `json:"tuned_ms"`
	// Checksum covers the values of all the other fields.
	Checksum string        `json:"checksum"`
	Choices  []auto.Choice `json:"choices,omitempty"`
}

// Hash gives a short digest of some texts.
func Hash(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:8])
}

// text is the JSON of a value that is sure to have one.
func text[T Record | auto.Choice | []auto.Choice](value T) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // only a NaN would fail, and times are none
	return string(encoded)
}

func (r Record) checksum() string {
	r.Checksum = ""
	return Hash(text(r))
}

// encode writes each choice on a line of its own.
func (r Record) encode(w io.Writer) error {
	r.Version = Version
	choices := r.Choices
	r.Checksum, r.Choices = r.checksum(), nil
	head, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	out, separator := append(bytes.TrimSuffix(head, []byte("\n}")), ",\n  \"choices\": ["...), ""
	for _, c := range choices {
		out, separator = fmt.Appendf(out, "%s\n    %s", separator, text(c)), ","
	}
	_, err = w.Write(append(out, "\n  ]\n}\n"...))
	return err
}

func decode(data []byte) (r Record, err error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // which some editors add
	var format struct{ Version int }
	if json.Unmarshal(data, &format) == nil && format.Version > Version {
		return r, fmt.Errorf("its format is version %d, and this lux reads version %d", format.Version, Version)
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("it is damaged: %w", err)
	}
	if r.Version != Version || r.Checksum != r.checksum() {
		return r, errors.New("it is damaged or was edited: its checksum is wrong")
	}
	return r, nil
}

// suits says why a record of k is of no use for wanted, if it is not.
func (k Key) suits(wanted Key) error {
	switch {
	case k.Outline != wanted.Outline || k.Target != wanted.Target || !slices.Equal(k.Shapes, wanted.Shapes):
		return errors.New("it is for another pipeline, target or shape than its name says")
	case k.Fingerprint != wanted.Fingerprint:
		return errors.New("it is stale: the formulas or the schedule have changed")
	case k.Device != wanted.Device:
		return fmt.Errorf("it is for the device %q, not %q", k.Device, wanted.Device)
	}
	return nil
}
