package lower

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// prefetches asks for what later iterations of the loop at site will read.
func (n *nester) prefetches(site schedule.Site, d *domain, r *bounds.Regions) ir.Stmt {
	if d.onDevice {
		return nil
	}
	var list []ir.Stmt
	now := d.at[site.Loop]
	for _, p := range site.Loop.Prefetches {
		d.at[site.Loop] = n.s.Expr(now.AddK(int64(p.Distance)))
		list = append(list, n.prefetchBox(p.Func, n.regionsAt(site, d, r, nil).Funcs[p.Func]))
	}
	d.at[site.Loop] = now
	return ir.Seq(list...)
}

// prefetchBox touches each cache line of a box of f.
func (n *nester) prefetchBox(f *ir.Func, box ir.Box) ir.Stmt {
	var loops []*ir.Var
	args := make([]*ir.Expr, len(box))
	for i, d := range n.Schedule.Storage(f).Order {
		step := int64(1)
		if i == 0 {
			step = int64(rowAlign / f.Type.Bytes())
		}
		v := ir.NewLoopVar(f.Name+".prefetch", n.s.Interval(ir.Sized(ir.Coord(0), box[d].Extent().CeilDiv(step))))
		loops, args[d] = append(loops, v), box[d].Min.Add(v.Expr().MulK(step))
	}
	var body ir.Stmt = &ir.Prefetch{Cell: ir.Call(f, args...)}
	for _, v := range loops {
		body = &ir.For{Var: v, Body: body}
	}
	return body
}
