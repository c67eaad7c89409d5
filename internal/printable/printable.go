// Package printable keeps text from elsewhere from breaking a row, or from commanding a terminal.
package printable

import (
	"strconv"
	"strings"
)

// Text is s, quoted if it has a line break, an escape or anything else that does not show.
func Text(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(s)
	}
	return s
}
