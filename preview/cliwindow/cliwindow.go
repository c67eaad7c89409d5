// Package cliwindow gives a command its window, for view and stream --show:
//
//	cli.Command{Entries: entries, NewWindow: cliwindow.New}.Main()
package cliwindow

import (
	"errors"

	"github.com/lux/lux/cli"
	"github.com/lux/lux/preview"
)

// New is [preview.New], and fails at once if there is no display.
func New(v cli.View) (cli.Window, error) {
	w, err := preview.New(preview.Options{
		Title: v.Title, Program: v.Program, Compile: v.Compile, Args: v.Args, Stage: v.Stage, SaveAs: v.SaveAs,
		Mosaic: v.Mosaic, Framing: v.Framing, Read: v.Read, Metadata: v.Metadata,
	})
	if err != nil {
		return nil, err
	}
	if err := preview.CheckDisplay(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}
