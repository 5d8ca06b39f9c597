package vulkanize

// Declaring variables. Each is an array of words, except for built-ins and push constants.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const (
	maxVariableWords = 1 << 24
	// A table is cut into rows if it has more words than this, since one instruction cannot list 2^16 constants.
	rowBits = 15
)

// variable is where a variable of the source has gone.
type variable struct {
	storage spv.StorageClass
	global  ir.Global
	local   ir.Value  // if it is no global
	word    ir.Type   // F32 if it holds nothing else, for the sake of reflection; U64 if it is not packed and has a 64-bit scalar; otherwise U32
	pairs   *variable // a buffer as 64-bit words, once an atomic needs that
	words   uint32    // unless it is a buffer
	inRows  bool
	written bool
	place   Place    // of a parameter
	length  ir.Value // of a slice, once loaded
}

// isPacked reports whether the variable has Go's layout. Otherwise each scalar has a word.
func (v *variable) isPacked() bool {
	return v.storage == spv.StorageClassStorageBuffer || v.storage == spv.StorageClassPushConstant
}

type variables struct {
	globals   []*variable // by global of the source
	bindings  []*variable
	shared    []*variable
	arguments *variable
	pushCopy  *variable // of the uniforms, if an index into them is computed
	status    *variable
	builtIns  map[spv.BuiltIn]*variable

	floatAtomics bool // they are done on integers, so no word may be a float
}

func (t *translator) declareVariables() {
	m := t.source.Module
	t.globals, t.builtIns = make([]*variable, m.NumGlobals()), map[spv.BuiltIn]*variable{}
	t.surveyAtomics()
	for i, p := range t.kernel.Params {
		if place := t.layout.Params[i]; p.Role.IsImage() {
			t.bindings = append(t.bindings, t.declareImage(p, place.Binding))
		} else if p.Role.IsBinding() {
			word := ir.U32
			if !p.Role.IsReduction() && holdsOnlyFloats(p.Type) && !t.floatAtomics {
				word = ir.F32
			}
			t.bindings = append(t.bindings, t.declareBuffer(p.Name, place.Binding, word))
			t.bindings[place.Binding].place = place
		}
	}
	t.declareArguments()
	t.status = t.declareBuffer("weft_status", t.layout.StatusBinding, ir.U32)
	for g, info := range m.Globals() {
		t.globals[g] = t.declareGlobal(m.Storage(g), info)
	}
	t.surveyWrites()
}

func holdsOnlyFloats(t *gokernel.Type) bool {
	switch t.Kind {
	case gokernel.Array:
		return holdsOnlyFloats(t.Elem)
	case gokernel.Struct:
		return !slices.ContainsFunc(t.Fields, func(f gokernel.Field) bool { return !holdsOnlyFloats(f.Type) })
	}
	return t.Kind == gokernel.Float32
}

func (t *translator) newGlobal(v *variable, name string, of ir.Type, decorations ...ir.Decoration) *variable {
	v.global = t.Module.AddGlobal(ir.GlobalInfo{Type: t.Module.Pointer(v.storage, of), Annotations: ir.Annotations{Name: name, Decorations: decorations}})
	return v
}

func (t *translator) block(members ...ir.Member) ir.Type {
	return t.Module.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members,
		Annotations: ir.Annotations{Decorations: []ir.Decoration{ir.Decorate(spv.DecorationBlock)}}})
}

func (t *translator) declareBuffer(name string, binding int, word ir.Type) *variable {
	words := t.Module.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: word, Stride: uint32(word.Bits() / 8)})
	return t.newGlobal(&variable{storage: spv.StorageClassStorageBuffer, word: word}, name, t.block(ir.Member{Type: words, HasOffset: true}),
		ir.Decorate(spv.DecorationDescriptorSet, 0), ir.Decorate(spv.DecorationBinding, uint32(binding)))
}

// declareArguments gives each word of push constants a member of its own, since
// Vulkan lets only a uniform index choose among them.
func (t *translator) declareArguments() {
	if binding := t.layout.ArgumentBinding; binding != None {
		t.arguments = t.declareBuffer("weft_arguments", binding, ir.U32)
		info := t.Module.Global(t.arguments.global)
		info.Decorations = append(info.Decorations, ir.Decorate(spv.DecorationNonWritable))
		return
	}
	members := make([]ir.Member, t.layout.ArgumentBytes/4)
	for i := range members {
		members[i] = ir.Member{Type: ir.U32, HasOffset: true, Offset: uint32(4 * i)}
	}
	for i, axis := range [...]string{"x", "y", "z"} {
		members[t.layout.SizeOffset/4+i].Name = "weft_size_" + axis
	}
	for i, p := range t.kernel.Params {
		if offset := t.layout.Params[i].Offset; p.Role == gokernel.Uniform {
			nameWords(members, p.Name, p.Type, offset)
		} else if offset != None {
			members[offset/4].Name = "weft_len_" + p.Name
		}
	}
	t.arguments = t.newGlobal(&variable{storage: spv.StorageClassPushConstant, word: ir.U32}, "weft_arguments", t.block(members...))
}

// nameWords names each word after the first scalar in it, and gives a float its type.
func nameWords(members []ir.Member, name string, t *gokernel.Type, offset int) {
	switch {
	case t.Size == 0:
	case t.Kind == gokernel.Array:
		for i := range t.Len {
			nameWords(members, fmt.Sprintf("%s_%d", name, i), t.Elem, offset+i*t.Elem.Size)
		}
	case t.Kind == gokernel.Struct:
		for _, f := range t.Fields {
			nameWords(members, name+"_"+f.Name, f.Type, offset+f.Offset)
		}
	case offset%4 == 0:
		if members[offset/4].Name = name; t.Kind == gokernel.Float32 {
			members[offset/4].Type = ir.F32
		}
	}
}

func (t *translator) declareGlobal(storage spv.StorageClass, info *ir.GlobalInfo) *variable {
	switch storage {
	case spv.StorageClassStorageBuffer, spv.StorageClassUniformConstant:
		if binding, _ := info.Word(spv.DecorationBinding); int(binding) < len(t.bindings) {
			return t.bindings[binding]
		}
	case spv.StorageClassPushConstant:
		return t.arguments
	case spv.StorageClassInput:
		which, _ := info.Word(spv.DecorationBuiltIn)
		return t.builtIn(spv.BuiltIn(which))
	case spv.StorageClassWorkgroup:
		v, of := t.newArray(storage, t.source.Module.Elem(info.Type))
		t.shared = append(t.shared, t.newGlobal(v, info.Name, of))
		t.layout.SharedBytes += int(v.word.Bits()/8) * int(v.words)
		return v
	case spv.StorageClassPrivate:
		v, of := t.newArray(storage, t.source.Module.Elem(info.Type))
		t.Module.Global(t.newGlobal(v, info.Name, of).global).Init = t.table(of, info.Init)
		return v
	}
	t.fail("the variable %q is no part of a Go kernel", info.Name)
	return t.status
}

// newArray returns a variable that is yet to be declared, and its type.
func (t *translator) newArray(storage spv.StorageClass, holds ir.Type) (*variable, ir.Type) {
	m, v := t.source.Module, &variable{storage: storage, word: ir.U32, words: 1}
	if m.Leaves(holds) > maxVariableWords {
		t.fail("a variable has more than %d scalars", maxVariableWords)
	} else if m.Leaves(holds) > 0 {
		v.words = uint32(m.Leaves(holds))
		switch leaves := m.AppendLeafTypes(nil, holds); {
		case slices.ContainsFunc(leaves, func(leaf ir.Type) bool { return leaf.Bits() == 64 }):
			v.word = ir.U64
		case !t.floatAtomics && !slices.ContainsFunc(leaves, func(leaf ir.Type) bool { return leaf != ir.F32 }):
			v.word = ir.F32
		}
	}
	if v.inRows = storage == spv.StorageClassPrivate && v.words > 1<<rowBits; v.inRows {
		return v, t.array(t.array(v.word, 1<<rowBits), (v.words-1)>>rowBits+1)
	}
	return v, t.array(v.word, v.words)
}

func (t *translator) array(elem ir.Type, length uint32) ir.Type {
	return t.Module.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: elem, Length: t.Module.Scalar(ir.U32, uint64(length))})
}

// table returns the first value of a variable, whose type is of.
func (t *translator) table(of ir.Type, init ir.Const) ir.Const {
	if init == 0 || t.err != nil {
		return t.Module.Zero(of)
	}
	leaves := t.source.Module.AppendLeaves(nil, init)
	return t.Module.FromLeaves(of, append(leaves, make([]ir.Leaf, t.Module.Leaves(of)-uint64(len(leaves)))...))
}

// newLocal declares a variable of the function, which starts as zero.
func (t *translator) newLocal(v *variable, of ir.Type) *variable {
	t.inEntry(func() {
		v.local = t.Emit(ir.OpLocal, t.Module.Pointer(spv.StorageClassFunction, of), t.Const(t.Module.Zero(of)))
	})
	return v
}

func (t *translator) builtIn(which spv.BuiltIn) *variable {
	if t.builtIns[which] == nil {
		v := &variable{storage: spv.StorageClassInput, word: ir.U32, words: 3}
		switch which {
		case spv.BuiltInSubgroupSize, spv.BuiltInSubgroupLocalInvocationId, spv.BuiltInSubgroupId, spv.BuiltInNumSubgroups:
			t.need(spv.CapabilityGroupNonUniform)
			fallthrough
		case spv.BuiltInLocalInvocationIndex:
			v.words = 1
		}
		t.builtIns[which] = t.newGlobal(v, "", t.Module.Vector(ir.U32, int(v.words)), ir.Decorate(spv.DecorationBuiltIn, uint32(which)))
		entry := t.Module.EntryPoints[0]
		entry.Interface = append(entry.Interface, v.global)
	}
	return t.builtIns[which]
}

// axis loads one component of a built-in, in any function.
func (t *translator) axis(e *emitter, which spv.BuiltIn, axis uint32) ir.Value {
	return e.Load(e.wordAt(t.builtIn(which), e.word(axis)))
}

// wordAt returns a pointer to a word of a variable. For push constants the index is a constant.
func (e *emitter) wordAt(v *variable, index ir.Value) ir.Value {
	root, word := v.local, v.word
	if root == 0 {
		root = e.Global(v.global)
	}
	args := []ir.Value{root, index}
	switch {
	case v.storage == spv.StorageClassStorageBuffer:
		args = []ir.Value{root, e.word(0), index}
	case v.storage == spv.StorageClassPushConstant:
		member, _ := e.ScalarBits(index)
		word = e.Module.Part(e.Module.Elem(e.Type(root)), uint32(member))
	case v.storage == spv.StorageClassInput && v.words == 1:
		return root
	case v.inRows:
		args = []ir.Value{root, e.op(ir.OpLShr, index, e.word(rowBits)), e.op(ir.OpAnd, index, e.word(1<<rowBits-1))}
	}
	return e.Emit(ir.OpAccess, e.Module.Pointer(v.storage, word), args...)
}

// argument loads a word of the arguments.
func (t *translator) argument(index uint32) ir.Value {
	return t.as(ir.U32, t.Load(t.wordAt(t.arguments, t.word(index))))
}

// length returns one value for all uses, by which an access knows the check of its index.
func (t *translator) length(v *variable) ir.Value {
	if v.length == 0 {
		t.inEntry(func() { v.length = t.argument(uint32(v.place.Offset) / 4) })
	}
	return v.length
}

// indexableUniforms returns a local copy of the uniforms in the push constants.
func (t *translator) indexableUniforms() *variable {
	if t.pushCopy == nil {
		words := uint32(t.layout.SizeOffset) / 4
		t.pushCopy = t.newLocal(&variable{storage: spv.StorageClassFunction, word: ir.U32}, t.array(ir.U32, max(words, 1)))
		t.inEntry(func() {
			for i := range words {
				t.Store(t.wordAt(t.pushCopy, t.word(i)), t.argument(i))
			}
		})
	}
	return t.pushCopy
}

// surveyWrites notes the variables that the kernel writes. Across a barrier, other invocations must see such a buffer.
func (t *translator) surveyWrites() {
	f := t.source
	for _, block := range f.Blocks() {
		for _, v := range block.Insts {
			if f.Effects(v)&ir.Writes == 0 || len(f.Args(v)) == 0 {
				continue
			}
			root := f.Arg(v, 0)
			for f.Op(root) == ir.OpAccess || f.Op(root) == ir.OpCopy {
				root = f.Arg(root, 0)
			}
			if g := f.GlobalOf(root); g != 0 {
				t.globals[g].written = true
			}
		}
	}
	for _, v := range t.bindings {
		if info := t.Module.Global(v.global); v.written && t.hasBarriers {
			info.Decorations = append(info.Decorations, ir.Decorate(spv.DecorationCoherent))
		}
	}
}

// clearShared has the invocations of a workgroup share the work of zeroing its variables.
func (t *translator) clearShared() {
	size := t.kernel.Size
	for _, v := range t.shared {
		t.each(t.axis(&t.emitter, spv.BuiltInLocalInvocationIndex, 0), v.words, size[0]*size[1]*size[2], func(i ir.Value) {
			t.Store(t.wordAt(v, i), t.Splat(v.word, 0))
		})
	}
	if len(t.shared) > 0 {
		t.barrier(spv.ScopeWorkgroup, spv.MemorySemanticsWorkgroupMemory)
	}
}
