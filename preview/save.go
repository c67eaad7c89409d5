package preview

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/render"
)

// A saving is all that decides what a save writes.
type saving struct {
	params         *render.Params
	stage, content int
}

// save has the worker compute the whole picture, and writes it in the background.
func (s *session) save() {
	s.exchange(false) // so that it has any change that came with the key
	s.notify("Saving…", nil)
	this := saving{s.asked.Params, s.asked.Stage, s.contents}
	if this == s.saving { // the key is held down
		return
	}
	s.saving = this
	stage := ""
	if s.ui.Stage != 0 {
		stage = s.ui.Stages[s.ui.Stage]
	}
	s.saves.Add(1)
	s.worker.Export(func(values *buffer.Untyped, how media.WriteOptions, err error) {
		go func() {
			defer s.saves.Done()
			var path string
			if err == nil {
				path, err = writeNew(s.savePath(values, how.Source, stage), values, how)
				values.Close()
			}
			s.saved(this, path, err)
		}()
	})
}

// saved reports in the window, or through Run if that has closed.
func (s *session) saved(which saving, path string, err error) {
	s.mu.Lock()
	s.unsaved = errors.Join(s.unsaved, err)
	s.mu.Unlock()
	s.later(func(s *session) {
		if s.notify("Saved "+path, err); s.saving == which {
			s.saving = saving{}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.quit {
			s.unsaved = nil
		}
	})
}

func (w *Window) savePath(values *buffer.Untyped, from *media.File, stage string) string {
	if w.options.SaveAs != "" {
		return w.options.SaveAs
	}
	input, extension := nameOf(from), ".npy"
	if values.Rank() == 2 || values.Rank() == 3 && slices.Contains([]int{1, 3, 4}, values.Channels()) {
		extension = ".png"
	}
	words := strings.FieldsFunc(strings.ToLower(w.title())+" "+stage, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if from != nil {
		words = slices.Insert(words, 0, strings.TrimSuffix(input, filepath.Ext(input)))
	}
	return strings.Join(words, "-") + extension
}

// writeNew writes to path or, if that exists, to the first numbered name that does not.
func writeNew(path string, values *buffer.Untyped, how media.WriteOptions) (string, error) {
	extension := filepath.Ext(path)
	for n, name := 2, path; ; n, name = n+1, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension) {
		claim, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		switch {
		case errors.Is(err, fs.ErrExist):
			continue
		case err != nil:
			return "", wholefile.Error("write", name, err)
		}
		if err := errors.Join(claim.Close(), media.Write(name, values, how)); err != nil {
			return "", errors.Join(err, os.Remove(name))
		}
		return name, nil
	}
}
