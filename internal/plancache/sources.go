package plancache

import (
	"slices"

	"github.com/lux/lux/internal/flat"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan/stored"
)

// sources holds, for each of a stored plan's kernels that runs on a device, the whole kernel. Large
// buffers need other versions of those. Few runs do, so each is decoded only when it is asked for.
type sources [][]byte

var kernels = &flat.Format{Omit: []string{"ir.Func.Stages", "ir.Func.Loose", "ir.Func.Table", "ir.Expr.depth"}}

func sourcesOf(s *stored.Plan) sources {
	list := make(sources, len(s.Kernels))
	for i, k := range s.Kernels {
		if k.Kernel.Device {
			list[i] = kernels.Append(nil, k.Kernel, nil)
		}
	}
	return list
}

// recall gives a plan's Recall.
func (list sources) recall(s *stored.Plan) func(*ir.Kernel) (*ir.Kernel, error) {
	return func(k *ir.Kernel) (*ir.Kernel, error) {
		i := slices.IndexFunc(s.Kernels, func(other stored.Kernel) bool { return other.Kernel == k })
		whole := new(ir.Kernel)
		return whole, kernels.Decode(list[i], whole)
	}
}
