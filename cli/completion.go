package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/vk"
)

const (
	noFiles = cobra.ShellCompDirectiveNoFileComp
	// halfWord is for a name= that the value must follow at once.
	halfWord = noFiles | cobra.ShellCompDirectiveNoSpace
)

// addCompletion tells the shell what the words and the options of each verb may be.
func addCompletion(root *cobra.Command, entries catalog) {
	options := map[string]cobra.CompletionFunc{
		"set": entries.completeSetting, "input": entries.completeInput, "target": completeTarget,
		"schedule": cobra.FixedCompletions([]string{string(bench.Auto), string(bench.Tuned), string(bench.Manual)}, noFiles),
		"format":   cobra.FixedCompletions(formats(), noFiles),
	}
	for _, cmd := range root.Commands() {
		cmd.ValidArgsFunction = entries.completeWord
		for name, complete := range options {
			otherMeaning := (name == "input" || name == "format") && cmd.Name() != "run"
			if cmd.Flag(name) != nil && !otherMeaning {
				_ = cmd.RegisterFlagCompletionFunc(name, complete) // the option exists, and has none yet
			}
		}
	}
}

// completeWord follows the verb's usage line, which has NAME for a pipeline, and INPUT for a file.
func (c catalog) completeWord(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
	switch {
	case len(args) > 0 && strings.Contains(cmd.Use, "INPUT"):
		return nil, cobra.ShellCompDirectiveDefault
	case strings.Contains(cmd.Use, "NAME|") || len(args) == 0 && strings.Contains(cmd.Use, "NAME"):
		words = namesOf(c.listed(), func(e Entry) string { return cobra.CompletionWithDesc(e.Name, e.Summary) })
	}
	return words, noFiles
}

// named builds the pipeline that a command line names so far. It gives an empty one if that cannot be done.
func (c catalog) named(args []string) (b built) {
	if len(args) == 0 {
		return b
	}
	if picked, err := c.pick(args[0]); err == nil {
		b, _ = picked[0].build(nil)
	}
	return b
}

func (c catalog) completeSetting(_ *cobra.Command, args []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	settable := c.named(args).settable()
	name, _, hasValue := strings.Cut(typed, "=")
	if !hasValue {
		return namesOf(settable, func(c choice) string { return cobra.CompletionWithDesc(c.name+"=", c.about()) }), halfWord
	}
	if i := slices.IndexFunc(settable, func(c choice) bool { return c.name == name }); i >= 0 {
		words = namesOf(settable[i].options, func(option string) string { return name + "=" + option })
	}
	return words, noFiles
}

func (c catalog) completeInput(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return namesOf(c.named(args).Inputs(), func(in lux.Untyped) string { return in.Name() + "=" }), halfWord
}

// completeTarget asks the driver only once the word can only be for it.
func completeTarget(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	words := []string{device.Vulkan, device.CPU, device.Eval}
	if before, _, ok := strings.Cut(typed, "@"); ok {
		return namesOf(vk.Profiles(), func(p vk.Profile) string { return fmt.Sprint(before, "@", p) }), noFiles
	}
	if strings.HasPrefix(typed, device.Vulkan) {
		infos, _ := vk.Devices() // with no driver, there are none to offer
		for _, info := range infos {
			words = append(words, cobra.CompletionWithDesc(fmt.Sprint(device.Vulkan, ":", info.Index), info.Name))
		}
	}
	return words, noFiles
}
