//go:build unix

package diskcache

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestWhatIsMadeIsPrivateWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	f := folder(t, 100)
	f.Put(Key{}, []byte("code"))
	for _, path := range []string{f.Dir, f.path(Key{})} {
		info, err := os.Stat(path)
		if check(t, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestASharedFolderIsNeitherReadNorWritten(t *testing.T) {
	var said strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&said)
	f := folder(t, 100)
	f.Put(Key{}, []byte("code"))
	check(t, os.Chmod(f.Dir, 0o770))
	f.Put(Key{1}, []byte("more"))
	if left, _ := os.ReadDir(f.Dir); len(left) != 1 || f.Get(Key{}) != nil {
		t.Errorf("it has %d entries, and gives %q", len(left), f.Get(Key{}))
	}
	if strings.Count(said.String(), "others may write to it") != 1 {
		t.Errorf("the log has %q", said.String())
	}
}

func TestAnEntryThatIsNotOursIsReplaced(t *testing.T) {
	changes := map[string]func(path string) error{
		"writable": func(path string) error { return os.Chmod(path, 0o602) },
		"a link": func(path string) error {
			check(t, os.Rename(path, path+"~"))
			return os.Symlink(filepath.Base(path)+"~", path)
		},
		"a pipe": func(path string) error {
			check(t, os.Remove(path))
			return syscall.Mkfifo(path, 0o600)
		},
	}
	if os.Geteuid() == 0 { // nobody else can give a file away
		changes["another's"] = func(path string) error { return os.Chown(path, 1, 1) }
	}
	for name, change := range changes {
		f := folder(t, 100)
		f.Put(Key{}, []byte("old"))
		if check(t, change(f.path(Key{}))); f.Get(Key{}) != nil {
			t.Errorf("%s: it was read", name)
		}
		if f.Put(Key{}, []byte("new")); string(f.Get(Key{})) != "new" {
			t.Errorf("%s: it was not replaced", name)
		}
	}
}

func TestRootKeepsOutOfAnotherUsersHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("LUX_CACHE", "")
	givenAway := os.Chown(home, 1, 1) == nil && os.Geteuid() == 0
	if f := choose(""); (f == nil) != givenAway {
		t.Errorf("the home is another's: %v, and the cache is %v", givenAway, f)
	}
}

func TestAPipeForAFolderIsNotWaitedFor(t *testing.T) {
	f := &Folder{filepath.Join(t.TempDir(), "pipe"), 100}
	check(t, syscall.Mkfifo(f.Dir, 0o600))
	if f.Put(Key{}, []byte("code")); f.Get(Key{}) != nil {
		t.Error("there is an entry")
	}
}

// A limit on the size of files fails a write as a full disk does.
// It holds for the whole process, and so for the go command's log of the tests, which a child does not have.
func TestAFailedWriteLeavesNothing(t *testing.T) {
	if os.Getenv("LUX_TEST_CHILD") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LUX_TEST_CHILD=1")
		if said, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, said)
		}
		return
	}
	f := folder(t, 1<<20)
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 19, Max: limit.Max}))
	f.Put(Key{}, make([]byte, 1<<20))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if left, err := os.ReadDir(f.Dir); len(left) > 0 || err != nil {
		t.Errorf("it holds %v, %v", left, err)
	}
}
