package peers

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
)

// Portable builds what a machine without Halide needs for the hand-scheduled workloads, on Vulkan and CUDA.
// It gives the path of each file, by its name under that machine's $LUX_PEERS.
func (p *Peers) Portable(ctx context.Context) (paths map[string]string, err error) {
	cmd := p.Command(ctx, "portable")
	cmd.Stderr = os.Stderr
	listed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("building the peers: %w", err)
	}
	err = json.Unmarshal(listed, &paths)
	return paths, err
}
