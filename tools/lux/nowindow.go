//go:build !preview

package main

import "github.com/lux/lux/cli"

// newWindow is nil, so that a plain build needs neither cgo nor X11.
var newWindow func(cli.View) (cli.Window, error)
