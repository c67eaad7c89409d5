package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/lux/lux/tools/dist/precompile"
)

const (
	commandDir = "./tools/lux"
	// generatedDir is what _overlay/hook.go imports. The underscore hides it from ./...
	generatedDir = "build/_precompiled"
)

// overlay gives the flag that lays a file of _overlay over the command's package. So no committed
// package imports the generated one, and the generator reaches the entries of a main package.
func overlay(work, name, with string) (flag string, err error) {
	config, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(commandDir, name): filepath.Join("tools/dist/_overlay", with)}})
	if err != nil {
		return "", err
	}
	path := filepath.Join(work, "overlay.json")
	return "-overlay=" + path, os.WriteFile(path, config, 0o600)
}

func runGo(environment []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, err
}

func generate(work string, platforms []string) error {
	generator, err := overlay(work, "main.go", "generator.go")
	if err == nil {
		err = os.RemoveAll(generatedDir)
	}
	if err == nil {
		_, err = runGo(nil, append([]string{"run", generator, commandDir, generatedDir}, platforms...)...)
	}
	return err
}

// A target is one archive of a release.
type target struct {
	release
	OS, Arch string
}

func (t target) name() string {
	name := strings.Join([]string{"lux", t.version, t.OS, t.Arch}, "-")
	if t.window {
		name += "-window"
	}
	if t.gpu {
		name += "-gpu"
	}
	return name
}

// goCommand runs a verb of the go command on the command's package, as it is built for t.
func (t target) goCommand(work, verb string, flags ...string) ([]byte, error) {
	environment, args := []string{"GOOS=" + t.OS, "GOARCH=" + t.Arch, "GOAMD64=v1", "CGO_ENABLED=0"}, []string{verb, "-trimpath"}
	if !t.gpu {
		hook, err := overlay(work, "hook.go", "hook.go")
		if err != nil {
			return nil, err
		}
		args = append(args, hook)
	}
	if t.window {
		environment, args = append(environment, "CGO_ENABLED=1"), append(args, "-tags=preview")
	}
	return runGo(environment, slices.Concat(args, flags, []string{commandDir})...)
}

func (t target) files(work string) ([]file, error) {
	program := "lux"
	if t.OS == "windows" {
		program += ".exe"
	}
	path := filepath.Join(work, program)
	if _, err := t.goCommand(work, "build", "-o", path, "-ldflags=-s -w -X main.version="+t.version); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	licences, err := t.licences(work)
	if err != nil {
		return nil, err
	}
	files := []file{{program, 0o755, binary}, {"LICENSES.txt", 0o644, licences}}
	if t.gpu {
		others, err := bundleFiles(context.Background())
		return append(files, others...), err
	}
	readme, err := t.readme()
	return append(files, file{"README.txt", 0o644, readme}), err
}

//go:embed README.txt.tmpl
var readmeText string

func (t target) readme() ([]byte, error) {
	var text bytes.Buffer
	err := template.Must(template.New("").Parse(readmeText)).Execute(&text, struct {
		OS, Arch, Version string
		Window            bool
		Common            []precompile.Variants
	}{t.OS, t.Arch, t.version, t.window, precompile.Common})
	return text.Bytes(), err
}

// licences joins those of lux, which the space sorts first, and of every module that the command is built from.
func (t target) licences(work string) ([]byte, error) {
	const format = `{{with .Module}}{{if .Main}} {{end}}{{.Path}}	{{.Dir}}{{end}}`
	listed, err := t.goCommand(work, "list", "-deps", "-f", format)
	if err != nil {
		return nil, err
	}
	text := []byte("Go's runtime and standard library have the same licence as golang.org/x/sys.\n\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		found, err := licencesIn(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text = fmt.Appendf(text, "======== %s\n\n%s", name, found)
	}
	return text, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

func licencesIn(dir string) (text []byte, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = append(append(text, data...), '\n')
	}
	if err == nil && text == nil {
		err = errors.New("it has no licence")
	}
	return text, err
}
