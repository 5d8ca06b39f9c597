package gofront

// The functions of lane/subgroup.go, as the SPIR-V instructions that the IR carries.

import (
	"go/types"
	"math/bits"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/lane"
)

var subgroupPrimitives = [...]string{
	"SubgroupSize", "SubgroupLane", "SubgroupIndex", "SubgroupCount", "SubgroupBarrier", "Elect", "All", "Any", "Ballot",
	"ReadFirst", "Shuffle", "SubgroupReduce", "SubgroupScan", "SubgroupExclusiveScan", "ClusterReduce",
}

// combiners has the instructions for signed integers, unsigned ones and floats.
var combiners = [...][3]spv.Op{
	lane.OpAdd: {spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformFAdd},
	lane.OpMul: {spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformFMul},
	lane.OpMin: {spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformFMin},
	lane.OpMax: {spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformFMax},
	lane.OpAnd: {spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformBitwiseAnd},
	lane.OpOr:  {spv.OpGroupNonUniformBitwiseOr, spv.OpGroupNonUniformBitwiseOr},
	lane.OpXor: {spv.OpGroupNonUniformBitwiseXor, spv.OpGroupNonUniformBitwiseXor},
}

// maxShuffled bounds the numbers in a value that lanes exchange, each of which takes an instruction.
const maxShuffled = 256

// subgroupCall takes the lane.Thread first, and has no use for it.
func (c *compiler) subgroupCall(name string, args []*place) value {
	if c.effect != nil {
		panic(c.refusef(c.pos, "%s is for kernels, and the particles of an effect have no subgroups", name))
	}
	b, args := &c.Builder, args[1:]
	switch name {
	case "SubgroupSize":
		return value{c.entry.ID(b, gokernel.SubgroupSize, 0)}
	case "SubgroupLane":
		return value{c.entry.ID(b, gokernel.SubgroupLane, 0)}
	case "SubgroupIndex":
		return value{c.entry.ID(b, gokernel.SubgroupIndex, 0)}
	case "SubgroupCount":
		return value{c.entry.ID(b, gokernel.SubgroupCount, 0)}
	case "SubgroupBarrier":
		gokernel.BarrierOf(b, spv.ScopeSubgroup)
		return nil
	case "Elect":
		return value{gokernel.Subgroup(b, spv.OpGroupNonUniformElect, ir.Bool)}
	case "All":
		return value{gokernel.Subgroup(b, spv.OpGroupNonUniformAll, ir.Bool, args[0].value...)}
	case "Any":
		return value{gokernel.Subgroup(b, spv.OpGroupNonUniformAny, ir.Bool, args[0].value...)}
	case "Ballot":
		words := gokernel.Subgroup(b, spv.OpGroupNonUniformBallot, c.Module.Vector(ir.U32, 4), args[0].value...)
		mask, _ := c.shapes.array(types.Typ[types.Uint32], 4)
		return value{c.construct(mask, []ir.Value{b.Extract(words, 0), b.Extract(words, 1), b.Extract(words, 2), b.Extract(words, 3)})}
	case "ReadFirst":
		return c.exchange(spv.OpGroupNonUniformBroadcastFirst, args[0])
	case "Shuffle":
		return c.exchange(spv.OpGroupNonUniformShuffle, args[0], c.resize(args[1].value[0], ir.U32))
	}
	return value{c.combine(name, args)}
}

// exchange gives each invocation the value that another has.
func (c *compiler) exchange(opcode spv.Op, p *place, source ...ir.Value) value {
	if p.hasPointer {
		panic(c.refusef(c.pos, "invocations cannot exchange %s, which holds a pointer or a slice: exchange an index", typeName(p.goType)))
	}
	if c.Module.Leaves(p.ir) > maxShuffled {
		panic(c.refusef(c.pos, "invocations exchange at most %d numbers at once: use a lane.Shared", maxShuffled))
	}
	var each func(x ir.Value) ir.Value
	each = func(x ir.Value) ir.Value {
		t := c.Type(x)
		if t.IsScalar() {
			return gokernel.Subgroup(&c.Builder, opcode, t, append([]ir.Value{x}, source...)...)
		}
		count, _ := c.Module.NumParts(t)
		parts := make([]ir.Value, count)
		for i := range parts {
			parts[i] = each(c.extract(x, i))
		}
		return c.op(ir.OpConstruct, t, parts...)
	}
	var result value
	for _, leaf := range c.load(p) {
		result = append(result, each(leaf))
	}
	return result
}

// combine takes a lane.Op, a value, and the size of a cluster if there is one.
func (c *compiler) combine(name string, args []*place) ir.Value {
	op, known := c.ScalarBits(args[0].value[0])
	if !known || op == 0 || op >= uint64(len(combiners)) {
		panic(c.refusef(c.pos, "the operation of %s has to be a constant, such as lane.OpAdd", name))
	}
	x := args[1].value[0]
	opcode := combiners[op][1]
	if t := c.Type(x); t.IsFloat() {
		opcode = combiners[op][2]
	} else if t.IsSigned() {
		opcode = combiners[op][0]
	}
	if opcode == spv.OpNop {
		panic(c.refusef(c.pos, "lane.OpAnd, OpOr and OpXor are for integers, not for %s", typeName(args[1].goType)))
	}
	switch name {
	case "SubgroupReduce":
		return gokernel.Combine(&c.Builder, opcode, spv.GroupOperationReduce, x)
	case "SubgroupScan":
		return gokernel.Combine(&c.Builder, opcode, spv.GroupOperationInclusiveScan, x)
	case "SubgroupExclusiveScan":
		return gokernel.Combine(&c.Builder, opcode, spv.GroupOperationExclusiveScan, x)
	}
	size, known := c.ScalarBits(args[2].value[0])
	if !known || bits.OnesCount64(size) != 1 || size > 128 {
		panic(c.refusef(c.pos, "the size of a cluster has to be a constant power of two, up to 128"))
	}
	return gokernel.Combine(&c.Builder, opcode, spv.GroupOperationClusteredReduce, x, c.Splat(ir.U32, size))
}
