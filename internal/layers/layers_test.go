// Package layers holds the test that keeps imports pointing down the architecture's table.
package layers

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/internal/fixtures"
)

const module = "github.com/lux/lux"

// layers runs from top to bottom. A package may import its own row and those below.
// A folder under internal/ that is not listed is a helper: its imports count as its importer's.
var layers = [][]string{
	{"tools"},
	{"samples", "shaders_test", "tutorial"},
	{"cli", "aot", "preview", "stream"},
	{"filter", "media"},
	{"."},
	{"schedule/auto"},
	{"internal/lower"},
	{"spirv", "hostcodegen"},
	{"engine"},
	{"vk"},
	{"plan"},
	{"schedule", "buffer", "profile"},
	{"ir"},
}

// graph maps the folder of each package to the folders that it imports.
type graph map[string][]string

func TestImportsPointDown(t *testing.T) {
	imports, err := readImports(os.DirFS(fixtures.ModuleRoot(t)))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(imports["media"], "buffer") {
		t.Fatal("the scan missed media's import of buffer")
	}
	for _, violation := range imports.violations() {
		t.Error(violation)
	}
}

func TestViolationsAreFound(t *testing.T) {
	imports := graph{
		".":               {"schedule/auto", "ir"},
		"internal/helper": {"vk"},
		"ir/eval":         {"ir", "buffer"},
		"plan":            {"internal/helper"},
		"schedule":        {"buffer", "schedule/auto"},
		"stray":           nil,
	}
	want := []string{
		"ir/eval depends on buffer, which is above it",
		"plan depends on vk, which is above it",
		"schedule depends on schedule/auto, which is above it",
		"stray is in no layer: add it to the table",
	}
	if diff := cmp.Diff(want, imports.violations()); diff != "" {
		t.Error(diff)
	}
}

func (g graph) violations() []string {
	var found []string
	for _, dir := range slices.Sorted(maps.Keys(g)) {
		own, listed := layerOf(dir)
		if !listed {
			if !strings.HasPrefix(dir, "internal/") {
				found = append(found, dir+" is in no layer: add it to the table")
			}
			continue
		}
		for _, dep := range g.throughHelpers(dir, map[string]bool{}) {
			if layer, _ := layerOf(dep); layer < own {
				found = append(found, fmt.Sprintf("%s depends on %s, which is above it", dir, dep))
			}
		}
	}
	return found
}

// throughHelpers returns the listed packages that dir imports, directly or through helpers.
func (g graph) throughHelpers(dir string, seen map[string]bool) []string {
	var deps []string
	for _, dep := range g[dir] {
		if seen[dep] {
			continue
		}
		seen[dep] = true
		if _, listed := layerOf(dep); listed {
			deps = append(deps, dep)
		} else {
			deps = append(deps, g.throughHelpers(dep, seen)...)
		}
	}
	return deps
}

// layerOf returns the row of dir, or of its nearest listed parent other than the root.
func layerOf(dir string) (row int, listed bool) {
	for {
		if row = slices.IndexFunc(layers, func(dirs []string) bool { return slices.Contains(dirs, dir) }); row >= 0 {
			return row, true
		}
		if dir = path.Dir(dir); dir == "." {
			return 0, false
		}
	}
}

// readImports scans source for every platform and build tag. Tests are left out: they may import anything.
func readImports(root fs.FS) (graph, error) {
	g := graph{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata" || name == "build"):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			return g.addFile(root, name)
		}
		return nil
	})
	return g, err
}

func (g graph) addFile(root fs.FS, name string) error {
	source, err := fs.ReadFile(root, name)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		return err
	}
	deps := g[path.Dir(name)]
	for _, spec := range file.Imports {
		if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
			deps = append(deps, path.Join(".", rest))
		}
	}
	g[path.Dir(name)] = deps
	return nil
}
