//go:build preview

package main

import "github.com/lux/lux/preview/cliwindow"

var newWindow = cliwindow.New
