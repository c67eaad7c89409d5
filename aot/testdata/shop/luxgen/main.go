// Luxgen is the command, with the module's pipelines.
package main

import (
	"os"

	"github.com/lux/lux/cli"

	"shop/source"
)

func main() {
	cli.Main(
		cli.Entry{Name: "tint", Program: source.Tint},
		cli.Entry{Name: os.Getenv("ODD"), Summary: "*/\npackage other", Program: source.Odd},
		cli.Entry{Name: "trail", Program: source.Trail},
	)
}
