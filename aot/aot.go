// Package aot compiles pipelines ahead of time, to a Go package that needs no compiler where it runs.
// The command's verb gen calls it, and so may a program of yours.
package aot

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/media/frame"
)

// A Pipeline is a program with the name that its functions take.
type Pipeline struct {
	Name, Summary string
	Program       lux.Program
	// Mosaic says that its inputs are Bayer mosaics, so that its streams take those formats.
	Mosaic bool
}

// Options says what to generate. A nil list has its default, and an empty one nothing.
type Options struct {
	// Package is the name of the Go package.
	Package string
	// Platforms are those of [Platforms] that get machine code. The default is all.
	Platforms []string
	// Levels are those of [Levels] that get code. The default is all, and a platform with none of them has its lowest.
	Levels []string
	// Cores, unless it is 0, is how many will share the memory's bandwidth. With more, a schedule for the CPU stores
	// less and computes more. The code uses as many threads as a run has, whatever this is.
	Cores int
	// Vulkan are those of [DeviceKinds] that get SPIR-V. The default is all.
	Vulkan []string
	// Layouts are those of [Layouts] that get code of their own. The default is all. Any other is run by slower code.
	Layouts []string
	// Frames are the formats that a stream converts on the CPU without LLVM. The default is [UsualFrames].
	Frames []frame.Format
	// Note, if not nil, is told what had to be left out.
	Note func(string)
}

// Files maps the names of files to their contents.
type Files map[string][]byte

// Go gives the files of a Go package with the pipelines. Their names start with [Stem] of the
// first pipeline's. One release of lux and of LLVM always gives the same bytes.
func Go(ctx context.Context, opts Options, pipelines ...Pipeline) (Files, error) {
	if len(pipelines) == 0 {
		return nil, errors.New("there are no pipelines to generate")
	}
	if !token.IsIdentifier(opts.Package) || opts.Package == "_" {
		return nil, fmt.Errorf("%q cannot be the name of a Go package", opts.Package)
	}
	b, err := newBuilder(opts)
	if err != nil {
		return nil, err
	}
	for _, p := range pipelines {
		if err := b.addPipeline(p); err != nil {
			return nil, fmt.Errorf("cannot generate %s: %w", p.Name, err)
		}
	}
	for _, p := range pipelines {
		if err := b.addConverters(p); err != nil {
			return nil, fmt.Errorf("cannot generate the frame formats of %s: %w", p.Name, err)
		}
	}
	if err := b.compile(ctx); err != nil {
		return nil, err
	}
	return b.files(pipelines)
}

func (b *builder) files(pipelines []Pipeline) (Files, error) {
	linked, err := b.link()
	if err != nil {
		return nil, err
	}
	stem := Stem(pipelines[0].Name)
	source := goSource{Package: b.Package, Stem: stem, Symbol: fmt.Sprintf("lux_%x", linked.stamp[:12]), Platforms: b.Platforms}
	files := Files{stem + ".bin": linked.plans}
	if files[stem+".go"], err = source.goFile(pipelines, b.pipelines); err != nil {
		return nil, err
	}
	for _, platform := range b.Platforms {
		name := stem + "_" + strings.ReplaceAll(platform, "/", "_") + ".syso"
		if files[name], err = b.lowest[platform].Object(hostcodegen.Symbol{Name: source.Symbol, Code: linked.code[platform], Shared: true}); err != nil {
			return nil, err
		}
		files[stem+".s"] = source.assembly()
	}
	return files, nil
}
