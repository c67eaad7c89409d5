// Install sets up the benchmark peers and, given arguments, runs that command of theirs.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/lux/lux/tools/peers"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	p, err := peers.Install(ctx, os.Stderr)
	if err != nil || len(args) == 0 {
		return err
	}
	cmd := p.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
