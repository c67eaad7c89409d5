package media

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/buffer"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// refused checks that err is one line with all the given phrases.
func refused(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error %q; want one line with %q", err, phrase)
		}
	}
}

// save gives data a misleading extension, since only the content should count.
func save(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.JPG")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func load(t testing.TB, path string) *File {
	t.Helper()
	f, err := Read(path, Options{})
	must(t, err)
	return f
}

func readError(t testing.TB, data []byte) error {
	t.Helper()
	_, err := Read(save(t, data), Options{})
	return err
}

func written(t testing.TB, name string, buf *buffer.Untyped, options WriteOptions) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, Write(path, buf, options))
	return path
}

func wrap[T buffer.Element](values []T, extents ...int) *buffer.Untyped {
	return buffer.Must(buffer.Wrap(values, extents...)).Untyped()
}

func values[T buffer.Element](t testing.TB, buf *buffer.Untyped) []T {
	t.Helper()
	typed, err := buffer.As[T](buf)
	must(t, err)
	all, err := typed.Values()
	must(t, err)
	return all
}

func sameBuffer(t testing.TB, want, got *buffer.Untyped) {
	t.Helper()
	equal(t, want.String(), got.String())
	equal(t, buffer.Must(want.Bytes()), buffer.Must(got.Bytes()))
}

// ramp is a buffer whose neighbouring elements differ in every byte.
func ramp[T sample](extents ...int) *buffer.Untyped {
	buf := buffer.Must(buffer.New[T](extents...))
	next := 0
	_ = buf.FillFunc(func([]int) T { // a new buffer is writable
		next += 0x0103
		return T(next)
	})
	return buf.Untyped()
}

// profileFolder holds real colour profiles, which come with the imaging library.
func profileFolder(t testing.TB) string {
	t.Helper()
	return filepath.Join(moduleFolder(t, "github.com/kovidgoyal/imaging"), "prism/meta/icc/test-profiles")
}

var moduleFolders = map[string]string{}

func moduleFolder(t testing.TB, module string) string {
	t.Helper()
	if moduleFolders[module] == "" {
		moduleFolders[module] = goFolder(t, "list", "-m", "-f", "{{.Dir}}", module)
	}
	return moduleFolders[module]
}

// goFolder is a folder that the go command knows, where Go's own sample pictures lie.
func goFolder(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}
