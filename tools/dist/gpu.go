package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"github.com/lux/lux/tools/peers"
)

// maxBundleBytes is small enough to carry to a machine that has no network.
const maxBundleBytes = 60 << 20

//go:embed gpu-run.sh
var bundleScript []byte

// bundleFiles are all that the GPU bundle has besides the command, which holds the conformance suite and the peers' sources.
func bundleFiles(ctx context.Context) ([]file, error) {
	log.Print("building the Halide libraries that the peers' cache lacks")
	installed, err := peers.Install(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	prebuilt, err := installed.Portable(ctx)
	if err != nil {
		return nil, err
	}
	files := []file{{"run.sh", 0o755, bundleScript}}
	for _, folder := range []struct {
		name  string
		paths map[string]string
	}{{"peers/", prebuilt}, {"lib/", loaders(ctx)}} {
		for _, name := range slices.Sorted(maps.Keys(folder.paths)) {
			data, err := os.ReadFile(folder.paths[name])
			if err != nil {
				return nil, err
			}
			files = append(files, file{folder.name + name, 0o644, data})
		}
	}
	return files, nil
}

// loaders finds, by name, the libraries that a Vulkan driver needs and their licences. NVIDIA's needs EGL's too.
// Only those of Debian's packages are taken, since their licences are at hand.
func loaders(ctx context.Context) map[string]string {
	paths := map[string]string{}
	for library, owner := range map[string]string{"libvulkan.so.1": "libvulkan1", "libEGL.so.1": "libegl1", "libGLdispatch.so.0": "libglvnd0"} {
		listed, _ := exec.CommandContext(ctx, "dpkg", "--listfiles", owner).Output() //nolint:gosec // If it fails, it lists nothing.
		path := regexp.MustCompile(`(?m)^.*/` + regexp.QuoteMeta(library) + `$`).Find(listed)
		if path == nil {
			log.Printf("leaving out %s, as the package %s is not installed", library, owner)
			continue
		}
		paths[library], paths[library+".LICENSE.txt"] = string(path), "/usr/share/doc/"+owner+"/copyright"
	}
	return paths
}

// checkBundle refuses an archive that has outgrown its limit.
func checkBundle(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() > maxBundleBytes {
		return fmt.Errorf("%s takes %d MiB, and the limit is %d", path, info.Size()>>20, maxBundleBytes>>20)
	}
	return nil
}
