package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/media"
)

// A job is one run of the pipeline: a file for each input and each output.
type job struct {
	// name is the first of the inputs that change from job to job.
	name            string
	inputs, outputs []string
}

// isFolder reports whether a word after -o means a folder, which need not exist.
func isFolder(path string) bool {
	info, err := os.Stat(path)
	if err == nil {
		return info.IsDir()
	}
	return path != "" && filepath.Ext(path) == "" // as with a separator at its end
}

// inFolders reports whether the outputs are folders, and checks the words that depend on that.
func (r *request) inFolders() (bool, error) {
	if len(r.outputs) == 0 {
		return false, errors.New("name the file or the folder to write with -o")
	}
	if slices.Contains(r.outputs, standardOutput) {
		return false, errors.New("run does not write to standard output; give -o a file or a folder")
	}
	folders := isFolder(r.outputs[0])
	if slices.ContainsFunc(r.outputs, func(path string) bool { return isFolder(path) != folders }) {
		return false, errors.New("the outputs must be all files or all folders")
	}
	r.format = strings.TrimPrefix(r.format, ".")
	switch {
	case r.format != "" && !folders:
		return false, errors.New("--format is for a folder of outputs; a file's extension gives its format")
	case r.format != "" && !slices.Contains(formats(), strings.ToLower(r.format)):
		return false, fmt.Errorf("there is no format %q; choose from %s", r.format, strings.Join(formats(), ", "))
	}
	return folders, nil
}

func formats() []string {
	return namesOf(media.Extensions(), func(extension string) string { return extension[1:] })
}

// jobs deals the files out to the inputs that --input has not fixed, in turn.
func (r *request) jobs(inputs []lux.Untyped, folders bool) (jobs []job, err error) {
	names := namesOf(inputs, lux.Untyped.Name)
	fixed, err := fixedInputs(r.fixed, names)
	if err != nil {
		return nil, err
	}
	free := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return fixed[name] != "" })
	takes := fmt.Sprintf("%s takes %d input file(s) %v", r.entry.Name, len(free), free)
	switch n := len(r.inputs); {
	case folders && len(free) == 0:
		return nil, fmt.Errorf("%s, so there is none to name an output after; give -o a file, such as out.png", takes)
	case folders && (n == 0 || n%len(free) != 0):
		return nil, fmt.Errorf("%s at a time, and there are %d", takes, n)
	case !folders && n > len(free) && len(free) > 0:
		return nil, fmt.Errorf("%s, not %d; for many, give -o a folder, such as out%c", takes, n, filepath.Separator)
	case !folders && n != len(free):
		return nil, fmt.Errorf("%s, not %d", takes, n)
	}
	for files := r.inputs; len(jobs) == 0 || len(files) > 0; {
		j := job{outputs: r.outputs}
		if folders {
			j.name, j.outputs = files[0], namesOf(r.outputs, func(dir string) string { return within(dir, r.outputName(files[0])) })
		}
		for _, name := range names {
			path := fixed[name]
			if path == "" {
				path, files = files[0], files[1:]
			}
			j.inputs = append(j.inputs, path)
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func fixedInputs(words, names []string) (map[string]string, error) {
	fixed := map[string]string{}
	for _, word := range words {
		name, path, _ := strings.Cut(word, "=")
		if fixed[name] = path; path == "" {
			return nil, fmt.Errorf("--input takes name=FILE, not %q", word)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no input %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	return fixed, nil
}

// outputName keeps the input's extension, unless that cannot be written, or would lose the result's colours.
func (r *request) outputName(input string) string {
	name := filepath.Base(input)
	extension := filepath.Ext(name)
	stem, lower := strings.TrimSuffix(name, extension), strings.ToLower(extension)
	switch {
	case r.format != "":
		return stem + "." + r.format
	case lower == ".pgm" || !slices.Contains(media.Extensions(), lower):
		return stem + ".png"
	}
	return name
}

// within is filepath.Join, but leaves link/.. in a folder that exists for the system to follow.
func within(dir, name string) string {
	if _, err := os.Stat(dir); err != nil {
		return filepath.Join(dir, name)
	}
	return withoutSeparator(dir) + string(filepath.Separator) + name
}

func withoutSeparator(dir string) string {
	return strings.TrimRightFunc(dir, func(r rune) bool { return r == '/' || r == filepath.Separator })
}
