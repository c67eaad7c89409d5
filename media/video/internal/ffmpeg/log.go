package ffmpeg

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A Message is a line of the log, without its prefixes.
type Message struct {
	// Level is "info", "warning", "error" or "fatal".
	Level, Text string
}

// IsError reports whether it is worse than a warning.
func (m Message) IsError() bool { return m.Level == "error" || m.Level == "fatal" }

// OpensOutput reports whether it says that the encoders are open, and the header is written.
func (m Message) OpensOutput() bool { return strings.HasPrefix(m.Text, "Output #0") }

var (
	linePattern = regexp.MustCompile(`^(?:\[[^\]]* @ [^\]]*\] )*\[(info|warning|error|fatal)\] (.*)`)
	// ffmpeg has its own names for files, and the caller names it better.
	namePattern = regexp.MustCompile(`^(?:file:.*|pipe:\d*|\w+://\S*): |( of)? (?:file:.*|pipe:\d*)(: )`)
	urlPattern  = regexp.MustCompile(`(\w+://[^/:@\s]*):[^/\s]*@`)
	// Before version 6, a failure to finish the file did not change the exit status.
	writePattern = regexp.MustCompile(`^Error (writing trailer|closing file)`)
)

// Redact hides the passwords of the URLs in text.
func Redact(text string) string { return urlPattern.ReplaceAllString(text, "$1:xxxxx@") }

// A log takes a process's standard error, and keeps a few of its errors.
type log struct {
	hear        func(Message)
	partial     []byte
	errors      []string
	writeFailed bool
}

func (l *log) Write(data []byte) (int, error) {
	const longest = 4096
	for piece := range bytes.Lines(data) {
		l.partial = append(l.partial, piece[:min(len(piece), longest-len(l.partial))]...)
		if piece[len(piece)-1] == '\n' {
			if parts := linePattern.FindSubmatch(l.partial); parts != nil {
				l.add(Message{string(parts[1]), strings.TrimRight(string(parts[2]), " .\r")})
			}
			l.partial = l.partial[:0]
		}
	}
	return len(data), nil
}

func (l *log) add(m Message) {
	if m.Level != "info" {
		m.Text = Redact(namePattern.ReplaceAllString(m.Text, "$2"))
	}
	if l.hear != nil {
		l.hear(m)
	}
	if !m.IsError() || m.Text == "" || m.Text == "Conversion failed!" || slices.Contains(l.errors, m.Text) {
		return
	}
	l.writeFailed = l.writeFailed || writePattern.MatchString(m.Text)
	// The first error is usually the cause, and the last what it led to.
	l.errors = append(l.errors[:min(len(l.errors), 1)], m.Text)
}

func (l *log) reason() error { return errors.New("ffmpeg says: " + strings.Join(l.errors, "; ")) }
