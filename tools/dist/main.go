// Command dist builds the archives of the command, from the root of the module. docs/archives.md describes them.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// native is the one platform for which cgo needs no cross-compiler.
const native = runtime.GOOS + "/" + runtime.GOARCH

// A release is what was asked for.
type release struct {
	dir, version string
	platforms    []string
	window, gpu  bool
}

func main() {
	log.SetFlags(0)
	var r release
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "the systems and processors, with commas between them")
	flag.StringVar(&r.dir, "o", "build/dist", "the `folder` for the archives")
	flag.StringVar(&r.version, "version", "", "what --version prints (default: from git)")
	flag.BoolVar(&r.window, "window", false, "build one archive, for this machine, with the window")
	flag.BoolVar(&r.gpu, "gpu", false, "build the bundle that checks and measures a GPU, for this machine's platform")
	flag.Parse()
	if r.platforms = strings.Split(*platforms, ","); r.window || r.gpu {
		r.platforms = []string{native}
	}
	if err := r.build(); err != nil {
		log.Fatal("dist: ", err)
	}
}

func (r release) build() error {
	if r.version == "" {
		described, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
		if err != nil {
			return fmt.Errorf("git cannot name this version (%w); give one, as in make dist VERSION=v1.0.0", err)
		}
		r.version = strings.TrimSpace(string(described))
	}
	if strings.Trim(strings.ToLower(r.version), "abcdefghijklmnopqrstuvwxyz0123456789.+_-") != "" {
		return fmt.Errorf("the version %q cannot be part of a file's name; use letters, digits and .+_-", r.version)
	}
	work, err := os.MkdirTemp("", "lux-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.MkdirAll(r.dir, 0o777); err != nil {
		return err
	}
	if !r.gpu { // which runs nothing on the processor
		log.Print("generating code for ", strings.Join(r.platforms, ", "))
		defer os.RemoveAll(generatedDir)
		if err := generate(work, r.platforms); err != nil {
			return err
		}
	}
	for _, platform := range r.platforms {
		t := target{release: r}
		t.OS, t.Arch, _ = strings.Cut(platform, "/")
		path, err := t.pack(work)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		log.Print(path)
	}
	return nil
}

// pack builds the command, and writes the archive with its checksum beside it.
func (t target) pack(work string) (path string, err error) {
	files, err := t.files(work)
	if err != nil {
		return "", err
	}
	write, suffix := writeTarball, ".tar.gz"
	if t.OS == "windows" {
		write, suffix = writeZip, ".zip"
	}
	path = filepath.Join(t.dir, t.name()+suffix)
	if err := save(path, write, t.name(), files); err != nil || !t.gpu {
		return path, err
	}
	return path, checkBundle(path)
}
