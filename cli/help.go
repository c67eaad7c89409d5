package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// examples are by verb, with the root's under "". A pipeline's name is in braces.
var examples = map[string]string{
	"": `list
run {unsharp} photo.jpg -o sharp.jpg
run {unsharp} *.jpg -o sharp/
run {camera} --help
completion --help`,
	"devices": `devices
devices --json`,
	"cameras": `cameras`,
	"list": `list
list {camera}`,
	"run": `run {unsharp} photo.jpg -o sharp.jpg
run {camera} photo.dng -o photo.png --set exposure=0.5
run {camera} *.dng -o developed/ --format jpg
run {stereo} 1_left.png 1_right.png 2_left.png 2_right.png -o depth/
run {lucas_kanade} *.png --input first=still.png -o motion/ --format npy
run {local_laplacian} photo.jpg -o out.jpg --profile --trace trace.json`,
	"stream": `stream {unsharp} -i in.mp4 -o out.mp4
stream {unsharp} -i camera --size 1280x720 --rate 30 -o recording.mp4
stream {camera} -i sensor.raw --size 1920x1080 --format rggb10p -o frames/%04d.png
stream {unsharp} -i pattern --frames 300`,
	"view": `view {camera} photo.dng
view {unsharp} photo.jpg -o sharp.png`,
	"bench": `bench
bench {unsharp} --target cpu --size 3840x2160 --json results.json
bench --compare mine.json yours.json --html both.html`,
	"tune": `tune {camera} photo.dng
tune {unsharp} --size 1920x1080 --time 5m`,
	"explain": `explain {unsharp} --target cpu
explain {local_laplacian} photo.jpg --html inside.html`,
	"gen": `gen {unsharp} -o unsharpgen
gen {unsharp} {camera} -o imaging --platforms linux/amd64,linux/arm64 --vulkan none
gen {unsharp} --lang c -o lib --user-context
gen {unsharp} --lang spirv -o shaders --vulkan desktop`,
	"check": `check --target vulkan
check {camera} photo.dng`,
}

var exampleName = regexp.MustCompile(`\{\w+\}`)

// addHelp gives each verb its examples, and follows the help of a verb that was given a name with that pipeline's description.
func addHelp(root *cobra.Command, entries catalog) {
	root.Example = entries.examples(root.Name(), examples[""])
	for _, cmd := range root.Commands() {
		cmd.Example = cmp.Or(cmd.Example, entries.examples(root.Name(), examples[cmd.Name()]))
	}
	usual := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		usual(cmd, args)
		if name := cmd.Flags().Arg(0); name != "" {
			fmt.Fprintln(cmd.OutOrStdout())
			if err := guard(func() error {
				picked, err := entries.pick(name)
				return cmp.Or(err, picked.describe(cmd.OutOrStdout()))
			}); err != nil {
				cmd.PrintErrln(err)
			}
		}
	})
}

// examples writes NAME for a pipeline that this command lacks.
func (c catalog) examples(program, lines string) string {
	var text []string
	for line := range strings.Lines(lines) {
		text = append(text, "  "+program+" "+exampleName.ReplaceAllStringFunc(line, func(braced string) string {
			if picked, err := c.pick(strings.Trim(braced, "{}")); err == nil {
				return picked[0].Name
			}
			return "NAME"
		}))
	}
	return strings.Join(text, "")
}

func (c Command) version() string {
	version, window := c.Version, "with the window"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, build.Main.Version)
	}
	if c.NewWindow == nil {
		window = "without the window"
	}
	return fmt.Sprintf("%s (%s, %s/%s), %s", cmp.Or(version, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH, window)
}
