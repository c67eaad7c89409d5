// Package page writes all that lux makes of a pipeline as one HTML file, which fetches nothing.
package page

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	_ "embed" // the page's own parts
	"encoding/base64"
	"html/template"
	"io"

	"github.com/lux/lux"
)

// A Page is one pipeline, as compiled for one or more targets.
type Page struct {
	Name, Summary string
	// Inputs describes those that it was compiled for.
	Inputs  []string
	Targets []Target
}

// A Target is the pipeline on one device.
type Target struct {
	Kind, Device string
	lux.Inspection
}

var (
	//go:embed page.html
	frame string
	//go:embed page.css
	style string
	//go:embed code.js
	codeScript string
	//go:embed graph.js
	graphScript string
	//go:embed page.js
	pageScript string
)

// Write writes the page. It shows SPIR-V as text if spirv-dis, of SPIRV-Tools, is on the PATH, and otherwise says to install that.
//
// Names reach the page only as JSON and as template text, and its script sets only text.
// Its security policy lets no other script run, and nothing be fetched.
func (p Page) Write(ctx context.Context, w io.Writer) error {
	t, err := template.New("page").Parse(frame)
	if err != nil {
		return err
	}
	data := contents{texts: newShelf()}
	for _, target := range p.Targets {
		data.add(ctx, target)
	}
	data.Texts = data.texts.packed
	script := "\"use strict\";\n" + codeScript + graphScript + pageScript
	digest := sha256.Sum256([]byte(script))
	return t.Execute(w, struct {
		Page
		Data   contents
		Style  template.CSS
		Script template.JS
		Digest string
	}{p, data, template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(digest[:])})
}

// A shelf holds each long text once, compressed, so that the page unpacks only what is looked at.
type shelf struct {
	packed [][]byte
	places map[string]int
	packer *gzip.Writer
}

func newShelf() *shelf { return &shelf{places: map[string]int{}, packer: gzip.NewWriter(nil)} }

func (s *shelf) put(text string) int {
	if place, known := s.places[text]; known {
		return place
	}
	var packed bytes.Buffer
	s.packer.Reset(&packed)
	_, _ = io.WriteString(s.packer, text) // memory does not fail
	s.packer.Close()
	s.places[text], s.packed = len(s.packed), append(s.packed, packed.Bytes())
	return len(s.packed) - 1
}
