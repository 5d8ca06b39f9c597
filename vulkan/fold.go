package vulkan

// Launches with more workgroups along an axis than the device allows, which is often
// only 65,535. Such a launch is dispatched as a grid of another shape, and a second version
// of the shader works out the ids that it would have had, from one more uniform buffer.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spv"
)

// maxFoldedGroups keeps the number of each workgroup of the new grid within 32 bits.
const maxFoldedGroups = 1 << 31

// foldGrid returns a grid within the limits that has hardly more than so many workgroups.
func foldGrid(total uint64, limits [3]uint32) (grid [3]uint32) {
	divide := func(n, by uint64) uint64 { return (n + by - 1) / by }
	z := divide(total, uint64(limits[0])*uint64(limits[1]))
	y := divide(divide(total, z), uint64(limits[0]))
	return [3]uint32{uint32(divide(total, y*z)), uint32(y), uint32(z)}
}

// gridBinding returns the first binding of set 0 that is free.
func (s *shader) gridBinding() (number uint32) {
	for _, b := range s.bindings {
		if b.set == 0 && b.number == number {
			number++
		}
	}
	return number
}

// folded returns the second version. At its gridBinding it takes four words: the
// workgroups of the launch along x, y and z, and their product.
func (s *shader) folded() (*shader, error) {
	m, err := spirv.Read(s.code)
	if err != nil {
		return nil, err
	}
	shadows := shadowBuiltIns(m)
	e := m.EntryPoints[0]
	b := folder{ir.Builder{Func: m.NewFunc("weft_fold", ir.Void), At: ir.Entry}}
	launch := b.loadLaunch(s.gridBinding())
	id, size, local := b.builtIn(spv.BuiltInWorkgroupId), b.builtIn(spv.BuiltInNumWorkgroups), b.builtIn(spv.BuiltInLocalInvocationId)
	number := b.op(ir.OpIAdd, id[0], b.op(ir.OpIMul, size[0], b.op(ir.OpIAdd, id[1], b.op(ir.OpIMul, size[1], id[2]))))
	row := b.op(ir.OpUDiv, number, launch[0])
	group := [3]ir.Value{b.op(ir.OpURem, number, launch[0]), b.op(ir.OpURem, row, launch[1]), b.op(ir.OpUDiv, row, launch[1])}
	var global [3]ir.Value
	for axis := range global {
		global[axis] = b.op(ir.OpIAdd, b.op(ir.OpIMul, group[axis], b.Splat(ir.U32, uint64(s.workgroup[axis]))), local[axis])
	}
	values := map[spv.BuiltIn][]ir.Value{spv.BuiltInWorkgroupId: group[:], spv.BuiltInNumWorkgroups: launch[:3], spv.BuiltInGlobalInvocationId: global[:]}
	for _, shadow := range shadows {
		vector := b.Emit(ir.OpConstruct, m.Vector(ir.U32, 3), values[shadow.builtIn]...)
		b.Store(b.Global(shadow.global), b.as(m.Elem(m.Global(shadow.global).Type), vector))
	}
	b.callIf(b.Emit(ir.OpULt, ir.Bool, number, launch[3]), e.Func)
	e.Func = b.ID
	code, err := spirv.Write(m)
	if err != nil {
		return nil, err
	}
	return describeShader(m, code)
}

// shadow is a private variable that used to be a built-in.
type shadow struct {
	global  ir.Global
	builtIn spv.BuiltIn
}

// shadowBuiltIns makes the built-ins that depend on the grid private. Vulkan lets
// their addresses go nowhere but into access chains and loads.
func shadowBuiltIns(m *ir.Module) (shadows []shadow) {
	isShadow := make([]bool, m.NumGlobals())
	for g, info := range m.Globals() {
		word, _ := info.Word(spv.DecorationBuiltIn)
		if which := spv.BuiltIn(word); which == spv.BuiltInWorkgroupId || which == spv.BuiltInNumWorkgroups || which == spv.BuiltInGlobalInvocationId {
			*info = ir.GlobalInfo{Type: m.Pointer(spv.StorageClassPrivate, m.Elem(info.Type))}
			shadows, isShadow[g] = append(shadows, shadow{g, which}), true
		}
	}
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if in := f.Inst(v); isShadow[rootOf(f, v)] {
				in.Type = m.Pointer(spv.StorageClassPrivate, m.Elem(in.Type))
				f.SetInst(v, in)
			}
		}
	}
	return shadows
}

// folder writes the new entry point.
type folder struct{ ir.Builder }

func (b *folder) op(op ir.Op, x, y ir.Value) ir.Value { return b.Emit(op, ir.U32, x, y) }

func (b *folder) as(t ir.Type, v ir.Value) ir.Value {
	if b.Type(v) == t {
		return v
	}
	return b.Emit(ir.OpBitcast, t, v)
}

func (b *folder) declare(storage spv.StorageClass, t ir.Type, decorations ...ir.Decoration) ir.Global {
	return b.Module.AddGlobal(ir.GlobalInfo{Type: b.Module.Pointer(storage, t), Annotations: ir.Annotations{Decorations: decorations}})
}

func (b *folder) components(pointer ir.Value, count int) []ir.Value {
	vector, parts := b.as(b.Module.Vector(ir.U32, count), b.Load(pointer)), make([]ir.Value, count)
	for i := range parts {
		parts[i] = b.Extract(vector, uint32(i))
	}
	return parts
}

func (b *folder) builtIn(which spv.BuiltIn) []ir.Value {
	for g, info := range b.Module.Globals() {
		if word, found := info.Word(spv.DecorationBuiltIn); found && spv.BuiltIn(word) == which {
			return b.components(b.Global(g), 3)
		}
	}
	return b.components(b.Global(b.declare(spv.StorageClassInput, b.Module.Vector(ir.U32, 3), ir.Decorate(spv.DecorationBuiltIn, uint32(which)))), 3)
}

func (b *folder) loadLaunch(binding uint32) []ir.Value {
	words := b.Module.Vector(ir.U32, 4)
	block := b.Module.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: words, HasOffset: true}},
		Annotations: ir.Annotations{Decorations: []ir.Decoration{{Kind: spv.DecorationBlock}}}})
	g := b.declare(spv.StorageClassUniform, block, ir.Decorate(spv.DecorationDescriptorSet, 0), ir.Decorate(spv.DecorationBinding, binding))
	return b.components(b.Emit(ir.OpAccess, b.Module.Pointer(spv.StorageClassUniform, words), b.Global(g), b.Splat(ir.U32, 0)), 4)
}

// callIf ends the function. A whole workgroup goes the same way, so the callee may have barriers.
func (b *folder) callIf(cond ir.Value, callee ir.FuncID) {
	then, merge := b.NewBlock(), b.NewBlock()
	b.Block(b.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	b.Branch(cond, then, merge)
	b.At = then
	b.EmitImm(ir.OpCall, ir.Void, ir.Imm(callee))
	b.Jump(merge)
	b.At = merge
	b.Return()
}
