package cli

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// expandWildcards does for each word what a Unix shell would have, since those of Windows
// do not. As is usual there, only * and ? are special, and case does not count.
// A word that names a file, or matches none, stays as it is.
func expandWildcards(words []string) (paths []string) {
	for _, word := range words {
		found := matches(word)
		if len(found) == 0 {
			found = []string{word}
		}
		paths = append(paths, found...)
	}
	return paths
}

func matches(word string) (paths []string) {
	if _, err := os.Lstat(word); err == nil {
		return []string{word}
	}
	dir, pattern := filepath.Split(word)
	if pattern == "" {
		return nil
	}
	dirs := []string{dir}
	if strings.ContainsAny(dir[len(filepath.VolumeName(dir)):], "*?") {
		dirs = namesOf(matches(filepath.Clean(dir)), func(dir string) string { return dir + string(filepath.Separator) })
	}
	for _, dir := range dirs {
		if !strings.ContainsAny(pattern, "*?") {
			if _, err := os.Lstat(dir + pattern); err == nil {
				paths = append(paths, dir+pattern)
			}
			continue
		}
		entries, _ := os.ReadDir(cmp.Or(dir, ".")) // one that cannot be read matches nothing
		for _, e := range entries {
			if fits(pattern, e.Name()) {
				paths = append(paths, dir+e.Name())
			}
		}
	}
	return paths
}

var onlyWildcards = strings.NewReplacer(`\`, `\\`, `[`, `\[`)

func fits(pattern, name string) bool {
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".")
	ok, _ := path.Match(onlyWildcards.Replace(strings.ToLower(pattern)), strings.ToLower(name)) // it is well formed
	return ok && !hidden
}
