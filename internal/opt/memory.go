// What the passes on variables and pointers have in common.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// isHandle reports whether t is something that Vulkan lets a shader pass along but
// not keep in a variable: a logical pointer, an image, a sampler or the like.
func isHandle(m *ir.Module, t ir.Type) bool {
	info := m.Type(t)
	if info.Kind == ir.KindPointer {
		return info.Storage != spv.StorageClassPhysicalStorageBuffer
	}
	switch info.Opcode {
	case spv.OpTypeImage, spv.OpTypeSampler, spv.OpTypeSampledImage, spv.OpTypeAccelerationStructureKHR:
		return true
	}
	return false
}

// typeSearch answers whether a type is, or has as a part, one that matches. It
// remembers, since a type may be used many times over inside another.
type typeSearch struct {
	module  *ir.Module
	matches func(*ir.Module, ir.Type) bool
	found   []bool // by type; the parts of a type precede it
}

func (s *typeSearch) in(t ir.Type) bool {
	for next := ir.Type(len(s.found)); next <= t; next++ {
		found := s.matches(s.module, next)
		switch info := s.module.Type(next); info.Kind {
		case ir.KindArray, ir.KindRuntimeArray:
			found = found || s.found[info.Elem]
		case ir.KindStruct:
			found = found || slices.ContainsFunc(info.Members, func(m ir.Member) bool { return s.found[m.Type] })
		}
		s.found = append(s.found, found)
	}
	return s.found[t]
}

func handleSearch(m *ir.Module) typeSearch { return typeSearch{module: m, matches: isHandle} }

// unsetValue returns what a variable of type t holds before its first store.
func unsetValue(f *ir.Func, o *Options, t ir.Type) ir.Value {
	if o.Target == TargetSPIRV {
		return f.Const(f.Module.Undef(t))
	}
	return f.Const(f.Module.Zero(t))
}

// isUndefValue reports whether v is the undefined constant.
func isUndefValue(f *ir.Func, v ir.Value) bool {
	return f.Module.Const(f.ConstOf(v)).Kind == ir.ConstUndef
}

// isDebugUse reports whether v only tells a debugger about its arguments.
func isDebugUse(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpForeign && f.Effects(v)&ir.DebugOnly != 0
}

// replaceKeepingNonUniform replaces old, and keeps its warning that lanes may differ.
func replaceKeepingNonUniform(f *ir.Func, old, by ir.Value) {
	if by = f.Resolve(by); f.Flags(old)&ir.NonUniform != 0 && f.BlockOf(by) != 0 && f.Op(by) != ir.OpLocal {
		in := f.Inst(by)
		in.Flags |= ir.NonUniform
		f.SetInst(by, in)
	}
	f.Replace(old, by)
}

// declareLocals puts variables first in the entry block.
func declareLocals(f *ir.Func, locals []ir.Value) {
	for _, v := range locals {
		f.SetBlockOf(v, ir.Entry)
	}
	entry := f.Block(ir.Entry)
	entry.Insts = slices.Insert(entry.Insts, 0, locals...)
}

// expandCopyMemory removes a copy, and returns a load and a store that do its
// work and are in no block yet.
func expandCopyMemory(f *ir.Func, v ir.Value) (load, store ir.Value) {
	m, in := f.Module, f.Inst(v)
	access, target, source := m.Access(in.Imm), f.Arg(v, 0), f.Arg(v, 1)
	read, write := access.MemoryOperands, access.MemoryOperands
	if access.HasSource {
		read = access.Source
	}
	read.Mask, read.Available = read.Mask&^spv.MemoryAccessMakePointerAvailable, 0
	write.Mask, write.Visible = write.Mask&^spv.MemoryAccessMakePointerVisible, 0
	load = f.New(ir.Inst{Op: ir.OpLoad, Flags: f.Flags(source) & ir.NonUniform, Type: m.Elem(f.Type(source)),
		Imm: m.AddAccess(ir.Access{MemoryOperands: read}), Source: in.Source}, source)
	store = f.New(ir.Inst{Op: ir.OpStore, Imm: m.AddAccess(ir.Access{MemoryOperands: write}), Source: in.Source}, target, load)
	f.Remove(v)
	return load, store
}

// knownPart follows path into the constants, constructs and inserts that made v.
// It returns the value that it got to, and what is left of the path.
func knownPart(f *ir.Func, v ir.Value, path []uint32) (ir.Value, []uint32) {
	const maxSteps = 64 // a chain of inserts can be as long as the function
	m := f.Module
	for step := 0; len(path) > 0 && step < maxSteps; step++ {
		switch f.Op(v) {
		case ir.OpConst:
			part := m.ConstPart(f.ConstOf(v), path[0])
			if part == 0 {
				return v, path
			}
			v, path = f.Const(part), path[1:]
		case ir.OpConstruct:
			if m.Kind(f.Type(v)) == ir.KindVector || !m.IsComposite(f.Type(v)) {
				return v, path
			}
			v, path = f.Arg(v, int(path[0])), path[1:]
		case ir.OpInsert:
			at := f.Path(v)
			switch n := min(len(at), len(path)); {
			case !slices.Equal(at[:n], path[:n]):
				v = f.Arg(v, 0)
			case n == len(at):
				v, path = f.Arg(v, 1), path[n:]
			default:
				return v, path
			}
		case ir.OpCopy:
			v = f.Arg(v, 0)
		default:
			return v, path
		}
	}
	return v, path
}

// extractPart returns a part of v, and appends an extract only where it has to.
func extractPart(b *ir.Builder, v ir.Value, path ...uint32) ir.Value {
	if v, path = knownPart(b.Func, v, path); len(path) == 0 {
		return v
	}
	return b.Extract(v, path...)
}
