package main

import "github.com/lux/lux/cli/bench"

// stencilCases are the neighbourhood filters.
func stencilCases() []bench.Subject { return nil }

// chainCases are several filters each.
func chainCases() []bench.Subject { return nil }
