// Aliasing, coarsely: the regions of memory that a pointer or an instruction may
// touch. A set of regions is one word, so a whole block or loop is summed up by
// or-ing words. Several variables may share a region; aliasplace.go is finer.

package analysis

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

// Regions is a set of regions of memory. Accesses whose sets do not meet never alias.
type Regions uint64

// Each kind of memory has a run of regions, over which its variables are spread.
const (
	regionUnrestricted Regions = 1 // the buffers and images that may be bound to the same memory
	regionsRestricted  Regions = 0x7f << 1
	regionsWorkgroup   Regions = 0xff << 8
	regionsInterface   Regions = 0xffff << 16 // outputs, payloads and the like
	regionsPrivate     Regions = 0xff << 32
	regionsEscaped     Regions = 0xf << 40 // locals whose address is passed on
	regionsOwn         Regions = 0xfffff << 44

	regionsBuffer = regionUnrestricted | regionsRestricted
	regionsShared = regionsBuffer | regionsWorkgroup | regionsInterface // what others than the invocation can see
)

// IsReadOnly reports whether what pointer leads to stays the same for the whole run,
// so that a load of it that is not volatile needs no order with any other instruction.
func IsReadOnly(f *ir.Func, pointer ir.Value) bool {
	return describeRoot(f, accessRoot(f, pointer)).readOnly
}

func accessRoot(f *ir.Func, pointer ir.Value) ir.Value {
	for f.Op(pointer) == ir.OpAccess || f.Op(pointer) == ir.OpCopy {
		pointer = f.Arg(pointer, 0)
	}
	return pointer
}

// memoryRoot describes what a chain of accesses starts from.
type memoryRoot struct {
	regions  Regions // empty if it is read-only
	readOnly bool
	ordered  bool // Volatile or Coherent
	distinct bool // a variable that no other variable overlaps
	bound    bool // the host supplies it, so it may be too short, and an array of it is of bindings
}

func describeRoot(f *ir.Func, root ir.Value) memoryRoot {
	m := f.Module
	pointer := m.Type(f.Type(root))
	g := f.GlobalOf(root)
	notes := m.Note(f.Inst(root).Note)
	if g != 0 {
		notes = &m.Global(g).Annotations
	}
	block := m.Type(m.Innermost(pointer.Elem))
	r := memoryRoot{distinct: g != 0 || f.Op(root) == ir.OpLocal,
		ordered: notes.Has(spv.DecorationVolatile) || notes.Has(spv.DecorationCoherent)}
	switch pointer.Storage {
	case spv.StorageClassFunction:
		r.regions = regionsEscaped
	case spv.StorageClassPrivate:
		r.regions, r.readOnly = regionsPrivate, g != 0 && notes.Has(spv.DecorationNonWritable)
	case spv.StorageClassWorkgroup:
		r.regions = regionsWorkgroup
		r.distinct = r.distinct && !block.Has(spv.DecorationBlock) && !notes.Has(spv.DecorationAliased)
	case spv.StorageClassInput:
		r.ordered = r.ordered || isChangingBuiltIn(m, notes)
		r.regions, r.readOnly = regionsInterface, true
	case spv.StorageClassUniformConstant, spv.StorageClassPushConstant, spv.StorageClassShaderRecordBufferKHR:
		// On an image, Volatile and Coherent are about the texels and not the handle.
		r.readOnly, r.ordered, r.bound = true, false, true
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassPhysicalStorageBuffer, spv.StorageClassImage:
		describeBuffer(&r, pointer.Storage, notes, block)
	default:
		if r.regions = regionsShared; r.distinct {
			r.regions = regionsInterface
		}
	}
	if r.readOnly = r.readOnly && !r.ordered; r.readOnly {
		r.regions = 0
	} else if r.distinct {
		r.regions = oneRegion(r.regions, uint32(root))
	}
	return r
}

func describeBuffer(r *memoryRoot, storage spv.StorageClass, notes *ir.Annotations, block *ir.TypeInfo) {
	all := func(d spv.Decoration) bool {
		return notes.Has(d) || len(block.Members) > 0 && !slices.ContainsFunc(block.Members, func(m ir.Member) bool { return !m.Has(d) })
	}
	isVariable := r.distinct
	r.bound = true
	if isVariable && storage == spv.StorageClassUniform && !block.Has(spv.DecorationBufferBlock) {
		r.readOnly = true
		return
	}
	r.ordered = r.ordered || slices.ContainsFunc(block.Members, func(m ir.Member) bool {
		return m.Has(spv.DecorationVolatile) || m.Has(spv.DecorationCoherent)
	})
	switch r.distinct = isVariable && all(spv.DecorationRestrict) && !notes.Has(spv.DecorationAliased); {
	case r.distinct:
		r.regions, r.readOnly = regionsRestricted, all(spv.DecorationNonWritable)
	case isVariable:
		r.regions = regionUnrestricted
	default:
		r.regions = regionsBuffer
		// It may lead into a member that is Coherent, which its own type does not tell.
		r.ordered = r.ordered || storage != spv.StorageClassPhysicalStorageBuffer || !block.Has(spv.DecorationBlock)
	}
}

// isChangingBuiltIn reports whether an input can differ from one load to the next.
func isChangingBuiltIn(m *ir.Module, notes *ir.Annotations) bool {
	word, _ := notes.Word(spv.DecorationBuiltIn)
	switch spv.BuiltIn(word) {
	case spv.BuiltInHelperInvocation, spv.BuiltInRayTmaxKHR:
		return true
	case spv.BuiltInSubgroupSize, spv.BuiltInSubgroupLocalInvocationId, spv.BuiltInSubgroupEqMask, spv.BuiltInSubgroupGeMask,
		spv.BuiltInSubgroupGtMask, spv.BuiltInSubgroupLeMask, spv.BuiltInSubgroupLtMask, spv.BuiltInWarpIDNV, spv.BuiltInSMIDNV:
		return m.Has(spv.CapabilityRayTracingKHR) || m.Has(spv.CapabilityRayTracingNV)
	}
	return false
}

// oneRegion picks a region out of a run.
func oneRegion(run Regions, n uint32) Regions {
	return (run & -run) << (n % uint32(bits.OnesCount64(uint64(run))))
}

// Memory answers questions about the accesses of one function. It stays good while
// loads and stores are removed, and their results replaced.
type Memory struct {
	f       *ir.Func
	roots   []memoryRoot
	rootOf  []uint32 // by value: an index into roots, or 0
	escaped []bool   // by value, for locals
	placeOf []Place  // by pointer
	places  []placeInfo
	index   []Place // open addressing, at most half full
}

// Reset prepares for questions about f. It reuses the tables of mem, which forgets what it held.
func (mem *Memory) Reset(f *ir.Func) {
	n := f.NumValues()
	*mem = Memory{
		f: f, roots: scratch.Zeroed(mem.roots, 1), places: mem.places[:0], index: mem.index[:0],
		rootOf: scratch.Zeroed(mem.rootOf, n), escaped: scratch.Zeroed(mem.escaped, n), placeOf: scratch.Zeroed(mem.placeOf, n),
	}
	if !slices.ContainsFunc(f.Block(ir.Entry).Insts, func(v ir.Value) bool { return f.Op(v) == ir.OpLocal }) {
		return
	}
	for v := range ir.Value(n) {
		args := f.Args(v)
		switch op := f.Op(v); {
		case op == ir.OpAccess, op == ir.OpCopy, op == ir.OpLoad, op == ir.OpCopyMemory, f.Effects(v)&ir.DebugOnly != 0:
			continue
		case op == ir.OpStore:
			args = args[1:]
		}
		for _, arg := range args {
			mem.escaped[accessRoot(f, arg)] = true
		}
	}
}

func (mem *Memory) root(pointer ir.Value) memoryRoot {
	root := accessRoot(mem.f, pointer)
	if int(root) >= len(mem.rootOf) {
		return describeRoot(mem.f, root)
	}
	if mem.rootOf[root] == 0 {
		r := describeRoot(mem.f, root)
		if mem.f.Op(root) == ir.OpLocal && !mem.escaped[root] {
			r.regions = oneRegion(regionsOwn, uint32(root))
		}
		mem.rootOf[root], mem.roots = uint32(len(mem.roots)), append(mem.roots, r)
	}
	return mem.roots[mem.rootOf[root]]
}

func spaceRegions(space ir.Space) Regions {
	return [...]Regions{ir.SpaceBuffer: regionUnrestricted, ir.SpaceConstant: 0, ir.SpaceShared: regionsWorkgroup, ir.SpacePrivate: regionsOwn}[space]
}

// IsPlain reports whether v is a load or a store that may be merged with another: it is not
// volatile or coherent, and makes nothing available or visible.
func (mem *Memory) IsPlain(v ir.Value) bool {
	const ordered = spv.MemoryAccessVolatile | spv.MemoryAccessMakePointerAvailable | spv.MemoryAccessMakePointerVisible
	switch f := mem.f; f.Op(v) {
	case ir.OpLoadAt, ir.OpStoreAt:
		return true
	case ir.OpLoad, ir.OpStore:
		return f.Module.Access(f.Imm(v)).Mask&ordered == 0 && !mem.root(f.Arg(v, 0)).ordered
	}
	return false
}

// Touches returns the regions whose content v may observe, and those that may hold
// something else after it. A barrier or an atomic does both to all that is shared,
// since that is where other invocations get their turn.
func (mem *Memory) Touches(v ir.Value) (reads, writes Regions) {
	f := mem.f
	effects := f.Effects(v)
	if effects&(ir.Reads|ir.Writes|ir.MayFail) == 0 {
		return 0, 0
	}
	var regions Regions
	switch op := f.Op(v); op {
	case ir.OpCheck, ir.OpAppend, ir.OpReduce, ir.OpEmit: // no load or store reaches what they change
	case ir.OpLoadAt, ir.OpStoreAt:
		regions = spaceRegions(f.Address(v).Space)
	case ir.OpAtomicAt:
		regions = spaceRegions(f.Address(v).Space) | regionsShared
	case ir.OpLoad, ir.OpStore:
		if regions = mem.root(f.Arg(v, 0)).regions; !mem.IsPlain(v) {
			return regions, regions
		}
	case ir.OpCopyMemory:
		source := mem.root(f.Arg(v, 1))
		if f.Imm(v) != 0 || source.ordered {
			regions = source.regions
		}
		return source.regions, regions | mem.root(f.Arg(v, 0)).regions
	default:
		regions = mem.reach(v)
	}
	if effects&(ir.Reads|ir.MayFail) != 0 {
		reads = regions
	}
	if effects&ir.Writes != 0 {
		writes = regions
	}
	return reads, writes
}

// reach returns the regions that an instruction other than a load or a store can get at.
func (mem *Memory) reach(v ir.Value) Regions {
	f := mem.f
	if f.Op(v) == ir.OpCall {
		return ^regionsOwn
	}
	if f.Op(v) == ir.OpForeign {
		foreign := f.Module.Foreign(f.Imm(v))
		if slices.ContainsFunc(foreign.Operands, func(o ir.Operand) bool { return o.Kind == ir.OperandFunc || o.Kind == ir.OperandGlobal }) {
			return ^regionsOwn
		}
		if grammar := foreign.Opcode.Grammar(); grammar != nil && grammar.Class == spv.ClassImage {
			return regionUnrestricted
		}
	}
	regions := regionsShared
	for _, arg := range f.Args(v) {
		if f.Module.Kind(f.Type(arg)) == ir.KindPointer {
			regions |= mem.root(arg).regions
		}
	}
	return regions
}
