package gokernel

// Declaring a kernel's entry point and parameters, and the code that reaches them.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// Entry is a kernel that is being built. Its methods take the index of a
// parameter, and append to any function of the module.
type Entry struct {
	*Kernel
	Func *ir.Func // the entry point, which has no instructions yet

	module       *Builder
	point        *ir.EntryPoint
	globals      []ir.Global // by parameter
	members      []uint32    // by parameter: its place among the uniforms
	bindings     uint32
	uniforms     ir.Global
	declared     int // how many of the parameters the block of uniforms was made for
	uniformBytes int
}

// Declare adds a kernel. More parameters may follow through [Entry.Add].
func (m *Builder) Declare(name string, size [3]uint32, params ...Param) (*Entry, error) {
	if min(size[0], size[1], size[2]) < 1 || float64(size[0])*float64(size[1])*float64(size[2]) > launch.MaxInvocations {
		return nil, fmt.Errorf("a workgroup has 1 to %d invocations, not %dx%dx%d", launch.MaxInvocations, size[0], size[1], size[2])
	}
	e := &Entry{Kernel: &Kernel{Name: name, Size: size}, Func: m.Code.NewFunc(name, ir.Void), module: m}
	e.point = &ir.EntryPoint{Name: name, Model: spv.ExecutionModelGLCompute, Func: e.Func.ID, Exact: true, Modes: []ir.Mode{{
		Kind: spv.ExecutionModeLocalSize, Operands: []ir.Operand{ir.Literal(size[0]), ir.Literal(size[1]), ir.Literal(size[2])},
	}}}
	if !m.Code.Has(spv.CapabilityShader) {
		m.Code.Capabilities = append(m.Code.Capabilities, spv.CapabilityShader)
	}
	m.Code.EntryPoints, m.Kernels = append(m.Code.EntryPoints, e.point), append(m.Kernels, e.Kernel)
	for _, p := range params {
		if _, err := e.Add(p); err != nil {
			return nil, fmt.Errorf("parameter %s: %w", p.Name, err)
		}
	}
	e.declareUniforms()
	return e, nil
}

// Finish completes a kernel once it has all its parameters and code.
func (e *Entry) Finish() {
	e.declareUniforms()
	// A shared parameter rounds a launch up to whole workgroups even if nothing uses it, as it does in lane.Run.
	if slices.ContainsFunc(e.Params, func(p Param) bool { return p.Role == Shared }) && !e.module.Code.RunsWholeGroups(e.point) {
		Barrier(&ir.Builder{Func: e.Func, At: ir.Entry})
	}
}

// Validate says why a kernel cannot have the parameter, or returns nil.
func (p Param) Validate() error {
	switch {
	case p.Role.IsImage():
		return p.validateImage()
	case p.Role < Uniform || p.Role > Shared:
		return fmt.Errorf("there is no parameter of role %d", p.Role)
	case p.Type.Size > MaxTypeBytes:
		return fmt.Errorf("%s has more than %d bytes", p.Type, MaxTypeBytes)
	case p.Role.IsReduction() && p.Reduction() == 0:
		return fmt.Errorf("a reduction is of int32, uint32 or float32, not of %s", p.Type)
	case p.Role.IsBinding() && p.Type.Size == 0:
		return fmt.Errorf("%s has no bytes, so a buffer cannot be made of it", p.Type)
	}
	return nil
}

// Add declares one more parameter, and returns its index. It may be called after
// code was appended, which is then not valid before [Entry.Finish].
func (e *Entry) Add(p Param) (int, error) {
	if err := p.Validate(); err != nil {
		return 0, err
	}
	switch p.Role {
	case Uniform:
		return e.addUniform(p)
	case Image, Texture:
		e.bindings++
		return e.record(p, DeclareImage(e.module.Code, p, int(e.bindings-1))), nil
	case Shared:
		return e.record(p, e.module.variable(p.Name, spv.StorageClassWorkgroup, e.module.ValueType(p.Type))), nil
	}
	held := e.module.StoredType(p.Type)
	if !p.Role.IsReduction() {
		held = e.module.Code.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: held, Stride: uint32(p.Type.Size)})
	}
	block := e.module.block([]ir.Member{{Type: held, HasOffset: true}})
	e.bindings++
	return e.record(p, e.module.variable(p.Name, spv.StorageClassStorageBuffer, block,
		ir.Decorate(spv.DecorationDescriptorSet, 0), ir.Decorate(spv.DecorationBinding, e.bindings-1))), nil
}

func (e *Entry) addUniform(p Param) (int, error) {
	end := aligned(e.uniformBytes, p.Type.Align) + p.Type.Size
	if end > MaxUniformBytes {
		return 0, fmt.Errorf("the uniforms have more than %d bytes: pass large tables as slices", MaxUniformBytes)
	}
	index := e.record(p, 0)
	if e.uniformBytes = end; e.uniforms == 0 {
		e.declareUniforms()
	}
	return index, nil
}

func (e *Entry) record(p Param, g ir.Global) int {
	var member uint32
	if last := len(e.Params) - 1; last >= 0 {
		if member = e.members[last]; e.Params[last].Role == Uniform {
			member++
		}
	}
	e.Params, e.globals, e.members = append(e.Params, p), append(e.globals, g), append(e.members, member)
	return len(e.Params) - 1
}

// declareUniforms makes the block of the uniforms so far, and moves all code over from a shorter one.
func (e *Entry) declareUniforms() {
	if !slices.ContainsFunc(e.Params[e.declared:], func(p Param) bool { return p.Role == Uniform }) {
		return
	}
	e.declared = len(e.Params)
	m, uniforms := e.module, e.Uniforms()
	members := make([]ir.Member, len(uniforms.Fields))
	for i, f := range uniforms.Fields {
		members[i] = ir.Member{Type: m.StoredType(f.Type), HasOffset: true, Offset: uint32(f.Offset), Annotations: ir.Annotations{Name: f.Name}}
	}
	if e.uniforms == 0 {
		e.uniforms = m.variable("", spv.StorageClassPushConstant, m.block(members))
		return
	}
	pointer := m.Code.Pointer(spv.StorageClassPushConstant, m.block(members))
	m.Code.Global(e.uniforms).Type = pointer
	for f := range m.Code.Funcs() {
		v := f.Global(e.uniforms)
		in := f.Inst(v)
		in.Type = pointer
		f.SetInst(v, in)
	}
}

// MaxUniformBytes bounds the uniforms of a kernel, which each launch copies.
const MaxUniformBytes = 1 << 20

func (m *Builder) block(members []ir.Member) ir.Type {
	return m.Code.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members,
		Annotations: ir.Annotations{Decorations: []ir.Decoration{{Kind: spv.DecorationBlock}}}})
}

func (m *Builder) variable(name string, storage spv.StorageClass, t ir.Type, decorations ...ir.Decoration) ir.Global {
	return m.Code.AddGlobal(ir.GlobalInfo{Type: m.Code.Pointer(storage, t), Annotations: ir.Annotations{Name: name, Decorations: decorations}})
}

// ID names a number that lane.Thread gives.
type ID uint8

// The ids. The first three have three axes.
const (
	GlobalID ID = iota
	LocalID
	GroupID
	LocalIndex
	SubgroupSize
	SubgroupLane
	SubgroupIndex
	SubgroupCount
	numIDs
)

// ID appends the load of one axis of an id, and returns it as an I32.
func (e *Entry) ID(b *ir.Builder, id ID, axis int) ir.Value {
	m, t := e.module, ir.U32
	if id < LocalIndex {
		t = m.Code.Vector(ir.U32, 3)
	}
	if m.builtIns[id] == 0 {
		builtIn := [...]spv.BuiltIn{
			spv.BuiltInGlobalInvocationId, spv.BuiltInLocalInvocationId, spv.BuiltInWorkgroupId, spv.BuiltInLocalInvocationIndex,
			spv.BuiltInSubgroupSize, spv.BuiltInSubgroupLocalInvocationId, spv.BuiltInSubgroupId, spv.BuiltInNumSubgroups,
		}[id]
		m.builtIns[id] = m.variable("", spv.StorageClassInput, t, ir.Decorate(spv.DecorationBuiltIn, uint32(builtIn)))
	}
	if !slices.Contains(e.point.Interface, m.builtIns[id]) {
		e.point.Interface = append(e.point.Interface, m.builtIns[id])
	}
	v := b.Load(b.Global(m.builtIns[id]))
	if id < LocalIndex {
		v = b.Extract(v, uint32(axis))
	}
	return b.Emit(ir.OpBitcast, ir.I32, v)
}

// Global returns the variable of a parameter, which for a uniform is the block of them all.
func (e *Entry) Global(param int) ir.Global {
	if e.Params[param].Role == Uniform {
		return e.uniforms
	}
	return e.globals[param]
}

// Uniform returns a pointer to the stored form of a uniform.
func (e *Entry) Uniform(b *ir.Builder, param int) ir.Value {
	pointer := b.Module.Pointer(spv.StorageClassPushConstant, e.module.StoredType(e.Params[param].Type))
	return b.Emit(ir.OpAccess, pointer, b.Global(e.uniforms), b.Splat(ir.U32, uint64(e.members[param])))
}

// Shared returns a pointer to a shared variable, which has its value type.
func (e *Entry) Shared(b *ir.Builder, param int) ir.Value { return b.Global(e.globals[param]) }

// Length returns the length of a slice, as an I32.
func (e *Entry) Length(b *ir.Builder, param int) ir.Value {
	return b.Emit(ir.OpBitcast, ir.I32, b.EmitImm(ir.OpArrayLength, ir.U32, 0, b.Global(e.globals[param])))
}

// Element returns a pointer to the stored form of an element of a slice. It checks nothing: see [CheckIndex].
func (e *Entry) Element(b *ir.Builder, param int, index ir.Value) ir.Value {
	pointer := b.Module.Pointer(spv.StorageClassStorageBuffer, e.module.StoredType(e.Params[param].Type))
	return b.Emit(ir.OpAccess, pointer, b.Global(e.globals[param]), b.Splat(ir.U32, 0), index)
}

// CheckIndex appends the check that a 32-bit index is below a length. The index's type says how it is reported.
func CheckIndex(b *ir.Builder, index, length ir.Value) {
	kind := launch.FaultUnsignedIndex
	if b.Type(index).IsSigned() {
		kind = launch.FaultIndex
	}
	Check(b, kind, b.Emit(ir.OpULt, ir.Bool, index, length), index, length)
}

// Append appends a record, which is given in its stored form.
func (e *Entry) Append(b *ir.Builder, param int, stored ir.Value) {
	b.Emit(ir.OpAppend, ir.Void, b.Global(e.globals[param]), stored)
}

// Reduce contributes a value to a reduction.
func (e *Entry) Reduce(b *ir.Builder, param int, value ir.Value) {
	b.EmitImm(ir.OpReduce, ir.Void, ir.Imm(e.Params[param].Reduction()), b.Global(e.globals[param]), value)
}

// Barrier appends a barrier for the workgroup, which orders shared memory and buffers.
func Barrier(b *ir.Builder) { BarrierOf(b, spv.ScopeWorkgroup) }

// BarrierOf is like [Barrier] for the workgroup or the subgroup.
func BarrierOf(b *ir.Builder, among spv.Scope) {
	const order = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsUniformMemory
	scope := b.Splat(ir.U32, uint64(among))
	b.Emit(ir.OpBarrier, ir.Void, scope, scope, b.Splat(ir.U32, uint64(order)))
}
