package diskcache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const module = "github.com/lux/lux"

var started = time.Now()

// Build names the build of lux that is running, or fails if nothing tells it from others.
var Build = sync.OnceValues(func() (string, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "", errors.New("the program has no build information")
	}
	return identify(info, executable)
})

// identify prefers the checksum of a downloaded module, which outlasts changes to the
// rest of the program. A checkout has none, as its files may have been edited.
func identify(info *debug.BuildInfo, executable func() (string, error)) (string, error) {
	modules := append([]*debug.Module{&info.Main}, info.Deps...)
	i := slices.IndexFunc(modules, func(m *debug.Module) bool { return m.Path == module })
	if i < 0 {
		return "", errors.New("lux is in a plug-in")
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	lux := modules[i]
	if lux.Replace != nil {
		lux = lux.Replace
	}
	switch mode := settings["-buildmode"]; {
	case lux.Sum != "":
		return fmt.Sprintln(lux.Sum, info.GoVersion, runtime.GOOS, runtime.GOARCH, settings["GOAMD64"]), nil
	case mode != "exe" && mode != "pie":
		return "", errors.New("lux is in a library")
	}
	return executable()
}

// executable names the contents of the program's file.
func executable() (name string, err error) {
	const link = "/proc/self/exe" // which leads to the running program even once that is replaced
	path := link
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return "", err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || path != link && info.ModTime().After(started) {
		return "", errors.Join(err, errors.New("the program's file has changed since it started"))
	}
	return contentName(file)
}

// buildID is the form of those that the go command derives from all its inputs.
var buildID = regexp.MustCompile(`^[\w-]{20}(/[\w-]{20}){3}`)

// contentName is the build ID, which the linker puts near the start. Without one, it hashes the whole.
func contentName(program io.Reader) (string, error) {
	head, err := io.ReadAll(io.LimitReader(program, 64<<10))
	if err != nil {
		return "", err
	}
	for _, marker := range []string{"Go\x00\x00", "\xff Go build ID: \""} { // in ELF, and in the other formats
		if _, rest, _ := bytes.Cut(head, []byte(marker)); buildID.Match(rest) {
			return string(buildID.Find(rest)), nil
		}
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.MultiReader(bytes.NewReader(head), program))
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
