package interp

// Variables get their memory here, or are refused.

import (
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// region is what a pointer can point into.
type region struct {
	global   ir.Global
	storage  spv.StorageClass
	explicit bool // offsets count bytes, by the layout decorations; otherwise leaves
	readOnly bool
	gathers  gathering
	variable int // among those of a device; 0 in a probe

	descriptors bool // it is an array of them, whose elements are other regions
	first       int  // of those
	count       uint64

	last ir.Member // of a buffer, if it is an array or a vector: it reaches to the buffer's end
}

// HasExplicitLayout reports whether the offsets in a storage class count bytes, not leaves.
func HasExplicitLayout(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassPushConstant,
		spv.StorageClassPhysicalStorageBuffer, spv.StorageClassShaderRecordBufferKHR:
		return true
	}
	return false
}

func (d *decoder) local(s *step) {
	t := d.module.Elem(s.Type)
	s.cell = d.reserveCells(t)
	if len(s.args) == 0 {
		s.args = []operand{d.undefined(t)}
		s.cost += int(s.args[0].size) / 4
	}
}

func (d *decoder) reserveCells(t ir.Type) (first uint32) {
	if d.privateBytes += packedBytes(d.module, t, launch.MaxPrivateBytes); d.privateBytes > launch.MaxPrivateBytes {
		d.refuse("local and private variables take more than the limit of %d bytes", launch.MaxPrivateBytes)
		return 0
	}
	first = d.numCells
	d.numCells += uint32(d.module.Leaves(t))
	return first
}

// packedBytes is the size of t without padding, or something over the limit.
func packedBytes(m *ir.Module, t ir.Type, limit uint64) (size uint64) {
	switch info := m.Type(t); {
	case m.Leaves(t) == 0:
	case m.Leaves(t) > limit:
		size = limit + 1
	case info.Kind == ir.KindStruct:
		for _, member := range info.Members {
			size += packedBytes(m, member.Type, limit)
		}
	case m.IsComposite(t):
		n, _ := m.NumParts(t)
		size = n * packedBytes(m, info.Elem, limit)
	default:
		size = LeafBytes(t)
	}
	return size
}

// global returns the constant that points to g.
func (d *decoder) global(g ir.Global) operand {
	if d.pointerTo[g].typ != ir.Void {
		return d.pointerTo[g]
	}
	info, storage := d.module.Global(g), d.module.Storage(g)
	t := d.module.Elem(info.Type)
	var p pointer
	if storage == spv.StorageClassPrivate {
		p = pointer{region: privateRegion, offset: uint64(d.reserveCells(t))}
		initial := move{to: uint32(p.offset)}
		if info.Init != 0 {
			initial.from = d.constant(info.Init)
		} else {
			initial.from = d.undefined(t)
		}
		d.privates = append(d.privates, initial)
	} else {
		p = pointer{region: len(d.regions)}
		r := region{global: g, storage: storage, explicit: HasExplicitLayout(storage)}
		if !d.probing {
			d.checkGlobal(g)
			r.readOnly, r.variable = isReadOnly(d.module, g), int(g)
			r.descriptors = r.explicit && d.module.Kind(t) != ir.KindStruct && d.module.Kind(d.module.Innermost(t)) == ir.KindStruct
			r.last = openMember(d.module, g)
			r.explicit = r.explicit || d.module.IsSharedBlock(g)
		}
		if d.regions = append(d.regions, r); len(d.regions) > maxRegions {
			d.refuse("the kernel uses more than %d global variables", maxRegions-firstGlobalRegion)
		}
	}
	d.pointerTo[g] = operand{info.Type, uint32(len(d.constants)), 1, true}
	d.constants = append(d.constants, p.leaf(info.Type))
	return d.pointerTo[g]
}

// openMember returns the last member of a buffer if an index may run past its length, and otherwise an empty one.
func openMember(m *ir.Module, g ir.Global) ir.Member {
	members := m.Type(m.Innermost(m.Elem(m.Global(g).Type))).Members
	if storage := m.Storage(g); len(members) > 0 && (storage == spv.StorageClassStorageBuffer || storage == spv.StorageClassUniform) {
		if last := members[len(members)-1]; m.Kind(last.Type) == ir.KindArray || m.Kind(last.Type) == ir.KindVector {
			return last
		}
	}
	return ir.Member{}
}

func isReadOnly(m *ir.Module, g ir.Global) bool {
	switch m.Storage(g) {
	case spv.StorageClassPushConstant, spv.StorageClassInput, spv.StorageClassUniformConstant:
		return true
	case spv.StorageClassUniform:
		return !m.Type(m.Innermost(m.Elem(m.Global(g).Type))).Has(spv.DecorationBufferBlock)
	}
	return false
}

func (d *decoder) checkStorage(storage spv.StorageClass) {
	switch storage {
	case spv.StorageClassFunction, spv.StorageClassPrivate, spv.StorageClassWorkgroup, spv.StorageClassInput,
		spv.StorageClassUniformConstant, spv.StorageClassImage,
		spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassPushConstant, spv.StorageClassPhysicalStorageBuffer:
	default:
		d.refuse("the %v storage class is not supported", storage)
	}
}

func (d *decoder) checkGlobal(g ir.Global) {
	m := d.module
	info, storage := m.Global(g), m.Storage(g)
	t := m.Elem(info.Type)
	switch inner := m.Type(m.Innermost(t)); {
	case storage == spv.StorageClassUniformConstant && imageop.IsHandle(m, m.Innermost(t)):
		if !info.Has(spv.DecorationBinding) {
			d.refuse("%s has no Binding", info.Mention())
		}
	case storage == spv.StorageClassUniformConstant && inner.Kind != ir.KindForeign:
		d.refuse("%s is in UniformConstant storage but is no image or sampler, which is not supported", info.Mention())
	case inner.Kind == ir.KindForeign:
		d.refuse("%s has the type %v, which is not supported", info.Mention(), m.OpaqueName(m.Innermost(t)))
	case storage == spv.StorageClassInput:
		d.checkBuiltIn(info)
	case storage == spv.StorageClassPhysicalStorageBuffer:
		d.refuse("%s: no variable can have the storage class %v", info.Mention(), storage)
	case m.IsSharedBlock(g):
		d.checkLayout(info.Mention(), t)
		if d.blockBytes = max(d.blockBytes, m.Extent(t, ir.Member{})); d.blockBytes > launch.MaxSharedBytes {
			d.refuse("shared variables take more than the limit of %d bytes", launch.MaxSharedBytes)
		}
		if info.Init != 0 && !m.IsZero(info.Init) {
			d.refuse("%s: shared memory can only start as zero", info.Mention())
		}
	case storage == spv.StorageClassWorkgroup:
		if d.sharedBytes += packedBytes(m, t, launch.MaxSharedBytes); d.sharedBytes > launch.MaxSharedBytes {
			d.refuse("shared variables take more than the limit of %d bytes", launch.MaxSharedBytes)
		}
		if info.Init != 0 && !m.Const(info.Init).IsPlain() {
			d.refuse("the initial value of %s is not known", info.Mention())
		}
	case HasExplicitLayout(storage):
		if m.Kind(t) != ir.KindStruct && inner.Kind == ir.KindStruct {
			if t = m.Innermost(t); storage == spv.StorageClassPushConstant {
				d.refuse("%s is an array of push constant blocks", info.Mention())
			}
		}
		if storage != spv.StorageClassPushConstant && !info.Has(spv.DecorationBinding) {
			d.refuse("%s has no Binding", info.Mention())
		}
		d.checkLayout(info.Mention(), t)
	}
	d.checkStorage(storage)
}

func (d *decoder) checkBuiltIn(info *ir.GlobalInfo) {
	word, found := info.Word(spv.DecorationBuiltIn)
	t := d.module.Elem(info.Type)
	if _, known := (&Whereabouts{Size: [3]uint32{1, 1, 1}}).BuiltIn(spv.BuiltIn(word)); !found {
		d.refuse("%s is an input that is no built-in", info.Mention())
	} else if !known {
		d.refuse("the built-in %v is not supported", spv.BuiltIn(word))
	} else if !d.module.ScalarOf(t).IsInt() || d.module.Leaves(t) > 4 {
		d.refuse("the built-in %v is neither an integer nor a vector of them", spv.BuiltIn(word))
	}
}

func (d *decoder) checkLayout(of string, t ir.Type) {
	if d.laidOut[t] {
		return
	}
	d.laidOut[t] = true
	switch info := d.module.Type(t); info.Kind {
	case ir.KindPointer:
		if info.Storage != spv.StorageClassPhysicalStorageBuffer {
			d.refuse("%s holds a %v pointer, which has no layout", of, info.Storage)
		}
	case ir.KindArray, ir.KindRuntimeArray:
		if info.Stride == 0 {
			d.refuse("an array in %s has no ArrayStride", of)
		}
		if _, known := d.module.NumParts(t); !known && info.Kind == ir.KindArray {
			d.refuse("an array in %s has a length that is not known", of)
		}
		d.checkLayout(of, info.Elem)
	case ir.KindStruct:
		for i, member := range info.Members {
			isMatrix := d.module.Kind(d.module.Innermost(member.Type)) == ir.KindMatrix
			if !member.HasOffset {
				d.refuse("member %d of a struct in %s has no Offset", i, of)
			} else if isMatrix && (member.MatrixStride == 0 || member.MatrixStride > maxMatrixStride) {
				d.refuse("a matrix in %s has no MatrixStride between 1 and %d", of, maxMatrixStride)
			}
			d.checkLayout(of, member.Type)
		}
	}
}

// checkWrites refuses a write that can reach read-only memory. The Uniform class
// holds old-style storage buffers too, so there it looks for the variable. A
// pointer that hides from the search, in a local, is caught when it is written to.
func (d *decoder) checkWrites() {
	type source struct {
		fn    ir.FuncID
		value ir.Value
	}
	seen := map[source]bool{}
	for i := range d.steps {
		s := &d.steps[i]
		if s.effects&ir.Writes == 0 || s.Op == ir.OpCall || s.Op == ir.OpAtomicLoad || len(s.args) == 0 {
			continue
		}
		target := d.module.Type(s.args[0].typ)
		d.fn, d.at = d.funcs[s.fn.ID], s.value
		if target.Kind != ir.KindPointer {
			continue
		}
		if target.Storage == spv.StorageClassPushConstant || target.Storage == spv.StorageClassInput {
			d.refuse(readOnlyFormat, target.Storage)
		}
		if target.Storage != spv.StorageClassUniform {
			continue
		}
		for stack := []source{{s.fn.ID, s.fn.Arg(s.value, 0)}}; len(stack) > 0; {
			at := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; seen[at] {
				continue
			}
			seen[at] = true
			switch f := d.funcs[at.fn]; f.Op(at.value) {
			case ir.OpGlobal:
				if isReadOnly(d.module, f.GlobalOf(at.value)) {
					d.refuse(readOnlyFormat, target.Storage)
				}
			case ir.OpParam:
				for _, caller := range f.callers {
					call := &d.steps[caller]
					stack = append(stack, source{call.fn.ID, call.fn.Arg(call.value, int(f.Imm(at.value)))})
				}
			case ir.OpAccess, ir.OpCopy, ir.OpPhi, ir.OpSelect:
				for _, arg := range f.Args(at.value) {
					if d.module.Kind(f.Type(arg)) == ir.KindPointer {
						stack = append(stack, source{at.fn, arg})
					}
				}
			}
		}
	}
}

const readOnlyFormat = "a store to %v memory, which is read-only"
