package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux"
)

func TestRunsUseTheDiskCache(t *testing.T) {
	if _, options := new(subject).apply(lux.Program{}); options.Cache != "" {
		t.Errorf("the cache is %q", options.Cache)
	}
}

func TestWildcards(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.jpg", "B.JPG", "._a.jpg", "c.png", "[1] x/d.jpg", "[1] x/[d].png", "y/d.jpg"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, nil, 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	for word, want := range map[string]string{
		"*.jpg": "B.JPG|a.jpg", "?.png": "c.png", ".*": "._a.jpg", "*.gif": "*.gif", "gone.jpg": "gone.jpg",
		"[1] x/[d]*": "[1] x/[d].png", "*/d.jpg": "[1] x/d.jpg|y/d.jpg", "./y/*": "./y/d.jpg", "[*/*.jpg": "[1] x/d.jpg",
	} {
		if got := filepath.ToSlash(strings.Join(expandWildcards([]string{word}), "|")); got != want {
			t.Errorf("%s gives %s, not %s", word, got, want)
		}
	}
}

func TestNamesClashOnlyWhereTheFileSystemConfusesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, pair := range [][2]string{{"IMG.JPG", "img.jpg"}, {"Out/a.png", "out/a.png"}, {"\u00e9.png", "e\u0301.png"}} {
		jobs := []job{{name: "1", outputs: pair[:1]}, {name: "2", outputs: pair[1:]}}
		for _, confused := range []bool{false, true} {
			if err := checkClashes(jobs, func(_, _, _ string) bool { return confused }); (err != nil) != confused {
				t.Errorf("%q, confused %v: %v", pair, confused, err)
			}
		}
	}
	if err := os.WriteFile("probe", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat("PROBE"); systemConfuses(".", "x/a", "x/A") != (err == nil) || !systemConfuses(".", "x/a", "x/a") {
		t.Errorf("the trial disagrees with the file system, which says %v", err)
	}
}
