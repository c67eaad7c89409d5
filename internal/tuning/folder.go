package tuning

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux/internal/wholefile"
)

// maxFileBytes is far more than the choices of any pipeline take.
const maxFileBytes = 16 << 20

// A Folder holds files of records. No file ever changes: a writer adds one with a name
// of its own, and removes only those that it has measured against. So none needs a lock.
type Folder struct {
	// Dir is on disk. If it is empty, FS is the user's, and is searched at any depth.
	Dir string
	FS  fs.FS
}

// OnDisk is the folder at dir, which need not exist.
func OnDisk(dir string) Folder { return Folder{dir, os.DirFS(dir)} }

// UserDir is where files are kept unless the user says otherwise.
func UserDir() (string, error) {
	if dir := os.Getenv("LUX_TUNED"); dir != "" {
		return dir, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for tuning files (%w); set LUX_TUNED", err)
	}
	return filepath.Join(config, "lux", "tuned"), nil
}

// A File is a record, with where it came from.
type File struct {
	Record
	// Path is on disk if Dir is not empty.
	Path, Dir string
}

var unportable = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// Prefix is how the names of the files for k start.
func (k Key) Prefix() string {
	return fmt.Sprintf("%.32s-%s-%s-", cmp.Or(unportable.ReplaceAllString(k.Pipeline, "_"), "_"), k.Target, Hash(append([]string{k.Outline}, k.Shapes...)...))
}

func prefixOf(name string) string {
	name = path.Base(name)
	return name[:strings.LastIndex(name, "-")+1]
}

// names lists the files that may hold records.
func (f Folder) names() (names []string) {
	err := fs.WalkDir(f.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir() && path.Ext(name) == ".json":
			names = append(names, name)
		case entry.IsDir() && name != "." && f.Dir != "":
			return fs.SkipDir
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		sayOnce(fmt.Sprintf("lux: ignoring the tuning files: %v", wholefile.Error("list", cmp.Or(f.Dir, "Options.Tuned"), err)))
	}
	return names
}

func (f Folder) read(name string) (Record, error) {
	info, err := fs.Stat(f.FS, name)
	if err != nil {
		return Record{}, err
	}
	if err := wholefile.Regular(info); err != nil {
		return Record{}, err
	}
	if info.Size() > maxFileBytes {
		return Record{}, errors.New("it is too large to be one")
	}
	data, err := fs.ReadFile(f.FS, name)
	if err != nil {
		return Record{}, err
	}
	return decode(data)
}

// Folders are searched together.
type Folders []Folder

// Prefixes gives the Prefix of each key for which there may be a file. It opens none.
func (folders Folders) Prefixes() map[string]bool {
	prefixes := map[string]bool{}
	for _, f := range folders {
		for _, name := range f.names() {
			prefixes[prefixOf(name)] = true
		}
	}
	return prefixes
}

// Find gives the files that suit a key, the quickest first. If none does, it reports what is wrong with the others.
func (folders Folders) Find(key Key) (found []File) {
	var complaints []func()
	prefix := key.Prefix()
	for _, f := range folders {
		for _, name := range slices.DeleteFunc(f.names(), func(name string) bool { return prefixOf(name) != prefix }) {
			record, err := f.read(name)
			file := File{record, filepath.Join(f.Dir, name), f.Dir}
			switch err = cmp.Or(err, record.suits(key)); {
			case err == nil:
				found = append(found, file)
			case !errors.Is(err, fs.ErrNotExist): // if it is gone, a tuner has just replaced it
				complaints = append(complaints, func() { file.Ignore(err) })
			}
		}
	}
	if len(found) == 0 {
		for _, complain := range complaints {
			complain()
		}
	}
	slices.SortStableFunc(found, func(a, b File) int { return cmp.Compare(a.TunedMS, b.TunedMS) })
	return found
}

// Ignore tells the user why f is not followed.
func (f File) Ignore(cause error) {
	sayOnce(fmt.Sprintf("lux: ignoring the tuning file %s: %v. Tune again or delete it", f.Path, cause))
}

var said sync.Map

func sayOnce(message string) {
	if _, before := said.LoadOrStore(message, true); !before {
		log.Print(message)
	}
}

func newPath(dir string, key Key) string {
	return filepath.Join(dir, key.Prefix()+strings.ToLower(rand.Text()[:10])+".json")
}

// Prepare makes dir, and finds out before any work is done whether it can be written.
func Prepare(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = wholefile.Check(newPath(dir, Key{}))
	}
	return wholefile.Error("write in", dir, err)
}

// Save adds a file to dir, and then removes those of the outdone that are in dir.
func Save(dir string, r Record, outdone []File) (File, error) {
	file := File{r, newPath(dir, r.Key), dir}
	if err := wholefile.Write(file.Path, r.encode); err != nil {
		return File{}, wholefile.Error("write", file.Path, err)
	}
	for _, old := range outdone {
		if old.Dir == dir {
			_ = os.Remove(old.Path) // another tuner may have, and one that stays does no harm
		}
	}
	return file, nil
}
