// Package diskcache keeps bytes by key, in a folder that is private to the user and bounded in size.
//
// An entry appears by a rename, and never changes, so processes need no locks. The cache
// only saves time: whatever goes wrong with the disk is a miss.
package diskcache

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lux/lux/internal/wholefile"
)

// Off is the name, in the place of a folder's, that means no cache.
const Off = "off"

const (
	defaultBytes = 256 << 20
	// maxEntries keeps the listing that follows each write short.
	maxEntries = 2048
	// abandoned is the age at which a temporary file is taken to be that of a process that died.
	abandoned = time.Hour
	suffix    = ".luxplan"
)

// ours matches entries and temporary files. Nothing else in the folder is ever removed.
var ours = regexp.MustCompile(`^[0-9a-f]{64}\.luxplan(\.[A-Z2-7]+)?$`)

// A Key is a hash of all that an entry depends on.
type Key [sha256.Size]byte

func (k Key) file() string { return hex.EncodeToString(k[:]) + suffix }

// A Folder is a cache. It need not exist yet.
type Folder struct {
	Dir string
	// Bytes is the most that its entries may take together.
	Bytes int64
}

// Choose gives the folder that an option names, or else LUX_CACHE, or else the user's own.
// It is nil if the cache is off. Tests have none unless the option names it.
func Choose(option string) *Folder {
	if option == "" && testing.Testing() {
		return nil
	}
	return choose(option)
}

func choose(option string) *Folder {
	var err error
	dir := cmp.Or(option, os.Getenv("LUX_CACHE"))
	switch dir {
	case Off:
		return nil
	case "":
		if borrowedHome() {
			return nil
		}
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "lux", "plans")
	default:
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil
	}
	f := &Folder{dir, defaultBytes}
	if text := os.Getenv("LUX_CACHE_SIZE"); text != "" {
		size, err := humanize.ParseBytes(text)
		if err != nil {
			sayOnce(fmt.Sprintf("lux: ignoring LUX_CACHE_SIZE, as %q is not a size such as 500MB", text))
			return f
		}
		f.Bytes = int64(min(size, 1<<62))
	}
	return f
}

var said sync.Map

func sayOnce(message string) {
	if _, before := said.LoadOrStore(message, true); !before {
		log.Print(message)
	}
}

// open holds on to the folder, so that the one that was checked is the one that is used.
func (f *Folder) open() (*os.Root, error) {
	// With the slash, a pipe is refused rather than waited for.
	root, err := os.OpenRoot(f.Dir + string(filepath.Separator))
	if err != nil {
		return nil, err
	}
	dir, err := root.Open(".")
	if err == nil {
		defer dir.Close()
		if err = private(dir); err != nil {
			sayOnce(fmt.Sprintf("lux: compiled pipelines are not cached in %s, as %v. Set LUX_CACHE to a folder that is yours alone, or to off", f.Dir, err))
		}
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

// Get gives the bytes that were Put, perhaps damaged since. It gives nil if there are none, or if anyone else could have written them.
func (f *Folder) Get(key Key) []byte {
	root, err := f.open()
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(key.file()); err != nil || wholefile.Regular(info) != nil {
		return nil
	}
	file, err := root.Open(key.file())
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > f.Bytes || private(file) != nil {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	_ = root.Chtimes(key.file(), time.Time{}, time.Now()) // so that it is the last to go
	return data
}

// Put stores an entry if it can, and removes the least recently used to make room.
func (f *Folder) Put(key Key, data []byte) {
	if int64(len(data)) > f.Bytes || os.MkdirAll(f.Dir, 0o700) != nil {
		return
	}
	root, err := f.open()
	if err != nil {
		return
	}
	defer root.Close()
	// There is no Sync: an entry that a power cut spoils fails its checksum.
	temp := key.file() + "." + rand.Text()
	if root.WriteFile(temp, data, 0o600) != nil || root.Rename(temp, key.file()) != nil {
		_ = root.Remove(temp)
	}
	f.trim(root, key.file())
}

// trim comes after a write, so that the last of several processes leaves the folder within its bounds.
func (f *Folder) trim(root *os.Root, newest string) {
	var entries []fs.FileInfo
	var total int64
	listed, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range listed {
		if !ours.MatchString(entry.Name()) {
			continue
		}
		switch info, err := entry.Info(); {
		case err != nil:
		case filepath.Ext(info.Name()) == suffix:
			entries, total = append(entries, info), total+info.Size()
		case time.Since(info.ModTime()) > abandoned:
			_ = root.Remove(info.Name())
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	count := len(entries)
	for _, info := range entries {
		if (total > f.Bytes || count > maxEntries) && info.Name() != newest {
			_ = root.Remove(info.Name()) // or another process has
			total, count = total-info.Size(), count-1
		}
	}
}
