package lower

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// InsertBoundsChecks is the half of [Options.CheckBounds] that precedes the optimizer,
// which would promote or drop the very accesses that are at fault. It checks each
// index into an invocation's own variables wherever the pointer is put to use, and keeps
// accesses to the memory that invocations share alive until lowering can check them.
func InsertBoundsChecks(m *ir.Module) {
	for f := range m.Funcs() {
		for at, info := range f.Blocks() {
			b, insts := ir.Builder{Func: f, At: at}, info.Insts
			info.Insts = nil
			for _, v := range insts {
				if in := f.Inst(v); in.Op != ir.OpAccess && in.Op != ir.OpCopy && f.Effects(v)&ir.DebugOnly == 0 {
					b.Source = in.Source
					args := slices.Clone(f.Args(v))
					if in.Op == ir.OpCopyMemory { // it reads before it writes
						slices.Reverse(args)
					}
					for _, a := range args {
						if !isCheckedWhenLowered(m, f.Type(a)) {
							checkChain(&b, a)
						}
					}
					keepAccess(f, v)
					keepImageRead(f, v)
				}
				info.Insts = append(info.Insts, v)
			}
		}
	}
}

// isCheckedWhenLowered reports whether a pointer of type t may be a variable one, or be
// bounded by its buffer alone. Only lowering sees the whole chain of such a pointer.
func isCheckedWhenLowered(m *ir.Module, t ir.Type) bool {
	switch m.Type(t).Storage {
	case spv.StorageClassStorageBuffer, spv.StorageClassUniform, spv.StorageClassWorkgroup, spv.StorageClassPhysicalStorageBuffer:
		return true
	}
	return false
}

func checkChain(b *ir.Builder, pointer ir.Value) {
	var links []ir.Value
	for ; b.Op(pointer) == ir.OpAccess || b.Op(pointer) == ir.OpCopy; pointer = b.Arg(pointer, 0) {
		links = append(links, pointer)
	}
	m := b.Module
	for _, link := range slices.Backward(links) {
		t := m.Elem(b.Type(b.Arg(link, 0)))
		for _, index := range slices.Clone(b.Args(link)[1:]) {
			constant, known := b.ScalarBits(index)
			if count, sized := m.NumParts(t); sized && (!known || constant >= min(count, b.Type(index).SignBit())) {
				checkIndex(b, index, min(count, maxUint32))
			}
			t = m.Part(t, uint32(constant))
		}
	}
}

func checkIndex(b *ir.Builder, index ir.Value, count uint64) {
	kind, widen := launch.FaultUnsignedIndex, ir.OpUConvert
	if b.Type(index).IsSigned() {
		kind, widen = launch.FaultIndex, ir.OpSConvert
	}
	if t := b.Type(index); isWide(t) && t.IsSigned() { // the nearest word, as the interpreter reports it
		index = b.Emit(ir.OpSClamp, t, index, b.Splat(t, 1<<64-1<<31), b.Splat(t, 1<<31-1))
	} else if isWide(t) {
		index = b.Emit(ir.OpUMin, t, index, b.Splat(t, maxUint32))
	}
	if b.Type(index).Bits() != 32 {
		index = b.Emit(widen, ir.U32, index)
	}
	length := b.Splat(ir.U32, count)
	b.EmitImm(ir.OpCheck, ir.Void, ir.Imm(kind), b.Emit(ir.OpULt, ir.Bool, index, length), index, length)
}

func keepAccess(f *ir.Func, v ir.Value) {
	in, m := f.Inst(v), f.Module
	if in.Op != ir.OpLoad && in.Op != ir.OpStore && in.Op != ir.OpCopyMemory {
		return
	}
	if slices.ContainsFunc(f.Args(v), func(a ir.Value) bool {
		return isCheckedWhenLowered(m, f.Type(a)) && (in.Op != ir.OpStore || a == f.Arg(v, 0))
	}) {
		access := m.Access(in.Imm)
		access.Mask |= spv.MemoryAccessVolatile
		in.Imm = m.AddAccess(access)
		f.SetInst(v, in)
	}
}
