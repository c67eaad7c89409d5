// Command demo synthesises a camera raw file: a test chart, as an imaginary sensor would record it.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	output := flag.String("o", "demo.dng", "the `file` to write")
	flag.Parse()
	if err := os.WriteFile(*output, photograph(1800, 1200).Encode(), 0o666); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}
