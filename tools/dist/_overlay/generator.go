package main

import "github.com/lux/lux/tools/dist/precompile"

func main() { precompile.Main(entries()) }
