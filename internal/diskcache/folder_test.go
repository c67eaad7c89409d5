package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, bytes int64) *Folder {
	return &Folder{filepath.Join(t.TempDir(), "lux", "plans"), bytes}
}

func (f *Folder) path(key Key) string { return filepath.Join(f.Dir, key.file()) }

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestChoosing(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	own, err := os.UserCacheDir()
	check(t, err)
	a, b := filepath.Join(home, "a"), filepath.Join(home, "b")
	for _, test := range []struct {
		option, variable, size string
		want                   Folder
	}{
		{"", "", "", Folder{filepath.Join(own, "lux", "plans"), defaultBytes}},
		{"", a, "2 MiB", Folder{a, 2 << 20}},
		{b, a, "plenty", Folder{b, defaultBytes}},
		{b, Off, "", Folder{b, defaultBytes}},
		{"", Off, "", Folder{}},
		{Off, a, "", Folder{}},
	} {
		t.Setenv("LUX_CACHE", test.variable)
		t.Setenv("LUX_CACHE_SIZE", test.size)
		if got := choose(test.option); (got == nil) != (test.want == Folder{}) || got != nil && *got != test.want {
			t.Errorf("%+v gives %+v", test, got)
		}
		if Choose("") != nil {
			t.Errorf("%+v gives a test a cache", test)
		}
	}
}

func TestTheLeastRecentlyUsedMakeRoom(t *testing.T) {
	f := folder(t, 300)
	for i := range byte(3) {
		f.Put(Key{i}, make([]byte, 100))
		age(t, f.path(Key{i}), time.Duration(9-i)*time.Minute)
	}
	theirs, dead, writing := filepath.Join(f.Dir, "notes.luxplan"), f.path(Key{7})+".AB", f.path(Key{8})+".AB"
	for path, by := range map[string]time.Duration{theirs: 9 * time.Hour, dead: 2 * time.Hour, writing: time.Minute} {
		check(t, os.WriteFile(path, make([]byte, 1000), 0o600))
		age(t, path, by)
	}
	f.Get(Key{0})
	f.Put(Key{3}, make([]byte, 100))
	f.Put(Key{4}, make([]byte, 301))
	for path, want := range map[string]bool{
		f.path(Key{0}): true, f.path(Key{1}): false, f.path(Key{2}): true, f.path(Key{3}): true, f.path(Key{4}): false, theirs: true, dead: false, writing: true,
	} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: kept is %v", filepath.Base(path), !want)
		}
	}
}

func TestTheNumberOfEntriesIsBounded(t *testing.T) {
	f := folder(t, defaultBytes)
	f.Put(Key{}, nil)
	for i := range maxEntries {
		check(t, os.Link(f.path(Key{}), f.path(Key{1, byte(i), byte(i >> 8)})))
	}
	f.Put(Key{2}, []byte("new"))
	if left, _ := os.ReadDir(f.Dir); len(left) != maxEntries || f.Get(Key{2}) == nil {
		t.Errorf("%d are left, and the newest is %q", len(left), f.Get(Key{2}))
	}
}

func TestNoReaderSeesPartOfAnEntry(t *testing.T) {
	const size = 1 << 16
	f := folder(t, 2*size)
	var wg sync.WaitGroup
	for writer := range byte(8) {
		wg.Go(func() {
			for i := range byte(30) {
				f.Put(Key{i % 3}, bytes.Repeat([]byte{writer}, size))
				if got := f.Get(Key{(i + writer) % 3}); got != nil && bytes.Count(got, got[:1]) != size {
					t.Error("an entry is cut short or mixed")
				}
			}
		})
	}
	wg.Wait()
	if left, _ := os.ReadDir(f.Dir); len(left) > 2 {
		t.Errorf("%d files are left, with room for 2", len(left))
	}
}

func TestAFolderThatCannotBeMadeIsOnlyAMiss(t *testing.T) {
	f := folder(t, 100)
	check(t, os.WriteFile(filepath.Dir(f.Dir), nil, 0o600))
	if f.Put(Key{}, []byte("code")); f.Get(Key{}) != nil {
		t.Error("there is an entry")
	}
}
