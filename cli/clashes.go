package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/lux/lux/internal/wholefile"
)

// A claim is a use of a file: as an input, or as an output of the job that has a name.
type claim struct {
	path, job string
	output    bool
	info      fs.FileInfo // if the file exists
	place     place       // if it does not
}

// A place is where a new file will be: a folder that exists, free of links, and a path below that.
type place struct{ folder, rest string }

// claims finds the files that go by two names, in a time that grows only with their number.
type claims struct {
	existing map[stamp][]claim
	coming   map[string][]claim // by the place, as a file system that ignores case and accents' encoding sees it
	// confuses reports whether the file system of a folder takes two paths for one.
	confuses func(folder, a, b string) bool
}

// A stamp is the same under all the names of a file.
type stamp struct{ size, modified int64 }

// checkClashes refuses an output that is the same file as any input, or as another output.
func checkClashes(jobs []job, confuses func(folder, a, b string) bool) error {
	c := claims{map[stamp][]claim{}, map[string][]claim{}, confuses}
	for _, j := range jobs {
		for _, path := range j.inputs {
			c.add(claim{path: path})
		}
	}
	for _, j := range jobs {
		for _, path := range j.outputs {
			switch other := c.add(claim{path: path, job: j.name, output: true}); {
			case other == nil:
			case !other.output:
				return fmt.Errorf("cannot write %s: it would replace the input %s; choose another name or folder", path, other.path)
			case other.job != j.name || other.path == path && len(j.outputs) == 1:
				return fmt.Errorf("cannot write %s: it would be the output of both %s and %s; run them into different folders", path, other.job, j.name)
			default:
				return usageError{fmt.Errorf("the output %s is given twice", path)}
			}
		}
	}
	return nil
}

// checkReport is checkReportName, and also refuses a path that cannot be written.
func checkReport(path, extension string, jobs []job) error {
	return cmp.Or(checkReportName(path, extension, jobs), wholefile.Error("write", path, wholefile.Check(path)))
}

// checkReportName refuses a path that is one of the jobs' inputs.
// It must have the extension, or forgetting it after the option would cost the first input.
func checkReportName(path, extension string, jobs []job) error {
	if !strings.EqualFold(filepath.Ext(path), extension) {
		return usageError{fmt.Errorf("the report's name must end in %s, and %s does not", extension, path)}
	}
	report := job{outputs: []string{path}}
	for _, j := range jobs {
		report.inputs = append(report.inputs, j.inputs...)
	}
	return checkClashes([]job{report}, systemConfuses)
}

// add gives the earlier claim to an output's file, or nil.
func (c claims) add(n claim) *claim {
	var err error
	if n.info, err = os.Stat(n.path); err == nil {
		key := stamp{n.info.Size(), n.info.ModTime().UnixNano()}
		for i := 0; n.output && i < len(c.existing[key]); i++ {
			if other := &c.existing[key][i]; os.SameFile(other.info, n.info) {
				return other
			}
		}
		c.existing[key] = append(c.existing[key], n)
		return nil
	}
	n.place = placeOf(n.path)
	key := cases.Fold().String(norm.NFD.String(n.place.String()))
	for i := 0; n.output && i < len(c.coming[key]); i++ {
		if other := &c.coming[key][i]; other.place == n.place || c.confuses(n.place.folder, other.place.String(), n.place.String()) {
			return other
		}
	}
	c.coming[key] = append(c.coming[key], n)
	return nil
}

func (p place) String() string { return filepath.Join(p.folder, p.rest) }

func placeOf(path string) place {
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(dir) && filepath.VolumeName(dir) == "" && (dir == "" || !os.IsPathSeparator(dir[0])) {
		here, _ := os.Getwd() // without it, the paths are compared as they stand
		dir = within(here, dir)
	}
	if folder, err := filepath.EvalSymlinks(dir); err == nil {
		return place{folder, name}
	}
	parent := withoutSeparator(dir)
	if parent == path || parent == "" {
		return place{dir, name}
	}
	p := placeOf(parent)
	return place{p.folder, filepath.Join(p.rest, name)}
}

// systemConfuses tries the paths out in a temporary folder, as no rule says which file systems ignore case.
func systemConfuses(folder, a, b string) bool {
	temp, err := os.MkdirTemp(folder, ".lux-")
	if err != nil {
		return true
	}
	defer os.RemoveAll(temp)
	below := func(path string) string { return filepath.Join(temp, path[len(filepath.VolumeName(path)):]) }
	if os.MkdirAll(below(a), 0o700) != nil {
		return true
	}
	_, err = os.Stat(below(b))
	return err == nil
}
