package video

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A numbering is a name with a place for a number, such as frames/%04d.png.
type numbering struct {
	folder, before, after string
	digits                int
}

var numberPattern = regexp.MustCompile(`^(.*)%(0\d)?d(.*)$`)

// numbered gives nil if the last part of the name has no %d or %0Nd.
func numbered(name string) *numbering {
	folder, base := filepath.Split(name)
	parts := numberPattern.FindStringSubmatch(base)
	if parts == nil {
		return nil
	}
	digits, _ := strconv.Atoi(parts[2]) // 0 if there is none
	return &numbering{folder, parts[1], parts[3], digits}
}

func (n *numbering) path(number int) string {
	return fmt.Sprintf("%s%s%0*d%s", n.folder, n.before, n.digits, number, n.after)
}

type picture struct {
	path   string
	number int
}

// list gives the files that exist, in the order of their numbers.
func (n *numbering) list() (found []picture, err error) {
	entries, err := os.ReadDir(n.folder + ".")
	for _, entry := range entries {
		digits := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), n.before), n.after)
		if number, err := strconv.Atoi(digits); err == nil && n.path(number) == n.folder+entry.Name() {
			found = append(found, picture{n.path(number), number})
		}
	}
	slices.SortFunc(found, func(a, b picture) int { return cmp.Compare(a.number, b.number) })
	return found, err
}

func statAll(pictures []picture) (found files) {
	for _, p := range pictures {
		if info, err := os.Stat(p.path); err == nil {
			found = append(found, info)
		}
	}
	return found
}
