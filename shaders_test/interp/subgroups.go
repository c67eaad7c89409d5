package interp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

var subgroupOps = map[uint32]operation{
	opGroupNonUniformIAdd: integerOps[opIAdd], opGroupNonUniformFAdd: floatOps[opFAdd],
	opGroupNonUniformIMul: integerOps[opIMul], opGroupNonUniformFMul: floatOps[opFMul],
	opGroupNonUniformSMin: integerFunctions[glslSMin], opGroupNonUniformUMin: integerFunctions[glslUMin], opGroupNonUniformFMin: floatFunctions[glslNMin],
	opGroupNonUniformSMax: integerFunctions[glslSMax], opGroupNonUniformUMax: integerFunctions[glslUMax], opGroupNonUniformFMax: floatFunctions[glslNMax],
	opGroupNonUniformBitwiseAnd: bitAnd, opGroupNonUniformBitwiseOr: bitOr, opGroupNonUniformBitwiseXor: bitXor,
}

// seats gives each lane's place among the subgroups. Vulkan defines none, so an odd seed shuffles them.
func (x *decoder) seats() []int {
	seed := x.d.options.Seed
	seats := rand.New(rand.NewPCG(seed, 0)).Perm(x.threads)
	if seed%2 == 0 {
		slices.Sort(seats)
	}
	return seats
}

// subgroup decodes an instruction on the active lanes of each subgroup.
func (x *decoder) subgroup(in instruction) {
	if x.literal(in.args[2]) != scopeSubgroup {
		Unsupported.trap("a group operation of scope %d", x.literal(in.args[2]))
	}
	seats, size, each := x.seats(), max(x.caps.SubgroupSize, 1), x.collective(in, x.result(in, 1).scalars[0])
	x.block.lasting = true
	x.add(func(w *workgroup) {
		lanes := slices.SortedFunc(slices.Values(w.active), func(a, b lane) int { return cmp.Compare(seats[a], seats[b]) })
		for len(lanes) > 0 {
			n := 1
			for n < len(lanes) && seats[lanes[n]]/size == seats[lanes[0]]/size {
				n++
			}
			each(lanes[:n])
			lanes = lanes[n:]
		}
	})
}

func (x *decoder) collective(in instruction, dst *register) func(members []lane) {
	if in.op == opGroupNonUniformElect {
		return func(members []lane) {
			for i, l := range members {
				dst.set(l, value{bits: bit(i == 0)})
			}
		}
	}
	src := x.operand(in.args[len(in.args)-1])
	combine := x.allEqual(src)
	if in.op != opGroupNonUniformAllEqual {
		combine = x.reduction(in, src)
	}
	return func(members []lane) {
		v := combine(members)
		for _, l := range members {
			dst.set(l, v)
		}
	}
}

func (x *decoder) allEqual(src *operand) func([]lane) value {
	equal, both, r := x.site(0, integerOps[opIEqual], src.shape.width, 1), x.site(0, bitAnd, 1, 1), src.scalars[0]
	return func(members []lane) value {
		all := value{bits: 1}
		for _, l := range members[1:] {
			all = both.apply(all, equal.apply(r.get(members[0]), r.get(l), value{}), value{})
		}
		return all
	}
}

func (x *decoder) reduction(in instruction, src *operand) func([]lane) value {
	if in.args[3] != groupOperationReduce {
		Unsupported.trap("group operation %d", in.args[3])
	}
	size, r := src.shape.width, src.scalars[0]
	s, extreme := x.site(in.args[1], subgroupOps[in.op], size, size), in.op == opGroupNonUniformFMin || in.op == opGroupNonUniformFMax
	onlyNaN := "the least or greatest of a subgroup that has only NaNs, in " + x.name
	return func(members []lane) value {
		total := r.get(members[0])
		for _, l := range members[1:] {
			total = s.apply(total, r.get(l), value{})
		}
		if extreme && math.IsNaN(size.float(total.bits)) {
			total.doubt = doubt{size.mask(), &onlyNaN}
		}
		return total
	}
}
