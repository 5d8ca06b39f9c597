package lower

import (
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

func (l *lowering) readLocalSize(entry *ir.EntryPoint) {
	size, known := l.source.Module.LocalSize(entry)
	count := 1.0 // three words can overflow any integer
	for _, n := range size {
		count *= float64(n)
	}
	switch {
	case entry.Model != spv.ExecutionModelGLCompute:
		l.fail("it is a %s shader, and only compute shaders run", entry.Model)
	case !known:
		l.fail("the entry point has no workgroup size")
	case count < 1 || count > launch.MaxInvocations:
		l.fail("the workgroup size is %dx%dx%d, and must have 1 to %d invocations", size[0], size[1], size[2], launch.MaxInvocations)
	}
	l.needs.LocalSize = size
}

// impliesWorkgroup reports whether using g makes it matter which invocations run together.
func impliesWorkgroup(m *ir.Module, g ir.Global) bool {
	builtIn, found := m.Global(g).Word(spv.DecorationBuiltIn)
	return m.Storage(g) == spv.StorageClassWorkgroup ||
		found && spv.BuiltIn(builtIn) >= spv.BuiltInSubgroupId && spv.BuiltIn(builtIn) <= spv.BuiltInSubgroupLtMask
}

func (l *lowering) input(in frame.Input, most uint32) ir.Value {
	if most == 0 {
		return l.word(0)
	}
	return l.EmitImm(ir.OpLaunch, ir.U32, ir.Imm(in), l.word(most))
}

func (l *lowering) add(a, b ir.Value) ir.Value { return l.op(ir.OpIAdd, ir.U32, a, b) }

// builtIn returns the words of a built-in input.
func (l *lowering) builtIn(which spv.BuiltIn) []ir.Value {
	size := l.needs.LocalSize
	eachAxis := func(f func(axis int) ir.Value) []ir.Value { return []ir.Value{f(0), f(1), f(2)} }
	lane := func() ir.Value { return l.input(frame.Lane, launch.SubgroupSize-1) }
	// laneMask is (from << lane) - minus, as a ballot.
	laneMask := func(from, minus uint32) []ir.Value {
		bits := l.withWord(ir.OpISub, l.op(ir.OpShl, ir.U32, l.word(from), lane()), minus)
		return []ir.Value{l.withWord(ir.OpAnd, bits, 1<<launch.SubgroupSize-1), l.word(0), l.word(0), l.word(0)}
	}
	switch which {
	case spv.BuiltInGlobalInvocationId:
		return eachAxis(l.globalID)
	case spv.BuiltInLocalInvocationId:
		return eachAxis(l.localID)
	case spv.BuiltInWorkgroupId:
		return eachAxis(l.workgroupID)
	case spv.BuiltInNumWorkgroups:
		return eachAxis(func(axis int) ir.Value { return l.input(frame.GroupsX+frame.Input(axis), maxUint32) })
	case spv.BuiltInWorkgroupSize:
		return eachAxis(func(axis int) ir.Value { return l.word(size[axis]) })
	case spv.BuiltInLocalInvocationIndex:
		return []ir.Value{l.localIndex()}
	case spv.BuiltInSubgroupSize:
		return []ir.Value{l.word(launch.SubgroupSize)}
	case spv.BuiltInNumSubgroups:
		return []ir.Value{l.word(uint32(l.needs.Invocations()+launch.SubgroupSize-1) / launch.SubgroupSize)}
	case spv.BuiltInSubgroupId:
		return []ir.Value{l.withWord(ir.OpUDiv, l.localIndex(), launch.SubgroupSize)}
	case spv.BuiltInSubgroupLocalInvocationId:
		return []ir.Value{lane()}
	case spv.BuiltInSubgroupEqMask:
		return laneMask(1, 0)
	case spv.BuiltInSubgroupLtMask:
		return laneMask(1, 1)
	case spv.BuiltInSubgroupLeMask:
		return laneMask(2, 1)
	case spv.BuiltInSubgroupGeMask:
		return laneMask(maxUint32, 0)
	case spv.BuiltInSubgroupGtMask:
		return laneMask(maxUint32-1, 0)
	case spv.BuiltInDeviceIndex:
		return []ir.Value{l.word(0)}
	}
	l.fail("the built-in %s is not supported", which)
	return nil
}

// chunkAt is where the chunk is along an axis: a workgroup if invocations cooperate, else a global id.
func (l *lowering) chunkAt(axis int) ir.Value {
	if axis == 0 {
		return l.position
	}
	return l.input(frame.Y+frame.Input(axis-1), maxUint32)
}

func (l *lowering) globalID(axis int) ir.Value {
	switch {
	case l.needs.Cooperates:
		return l.add(l.withWord(ir.OpIMul, l.chunkAt(axis), l.needs.LocalSize[axis]), l.localID(axis))
	case axis == 0:
		return l.add(l.position, l.acrossChunk())
	case axis == 1:
		return l.add(l.chunkAt(axis), l.input(frame.VectorY, frame.MaxRowVectors-1))
	}
	return l.chunkAt(axis)
}

// acrossChunk is the distance along x from the chunk's position to the lane.
func (l *lowering) acrossChunk() ir.Value {
	return l.add(l.input(frame.VectorX, (frame.MaxRowVectors-1)*mir.Lanes), l.input(frame.Lane, mir.Lanes-1))
}

func (l *lowering) workgroupID(axis int) ir.Value {
	size := l.needs.LocalSize[axis]
	switch {
	case l.needs.Cooperates:
		return l.chunkAt(axis)
	case axis == 0 && size%(frame.MaxRowVectors*mir.Lanes) == 0: // no chunk straddles two workgroups
		return l.withWord(ir.OpUDiv, l.position, size)
	}
	return l.withWord(ir.OpUDiv, l.globalID(axis), size)
}

func (l *lowering) localID(axis int) ir.Value {
	size := l.needs.LocalSize[axis]
	switch {
	case l.needs.Cooperates || size == 1:
		return l.input(frame.LocalX+frame.Input(axis), size-1)
	case axis == 0 && size%(frame.MaxRowVectors*mir.Lanes) == 0:
		return l.add(l.withWord(ir.OpURem, l.position, size), l.acrossChunk())
	}
	return l.withWord(ir.OpURem, l.globalID(axis), size)
}

func (l *lowering) localIndex() ir.Value {
	size := l.needs.LocalSize
	if l.needs.Cooperates {
		return l.input(frame.LocalIndex, uint32(l.needs.Invocations()-1))
	}
	row := l.add(l.withWord(ir.OpIMul, l.localID(2), size[1]), l.localID(1))
	return l.add(l.withWord(ir.OpIMul, row, size[0]), l.localID(0))
}
