package ir

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/spv"
)

// Value names an instruction of a function, and its result.
type Value uint32

// Flags are the decorations and hints that passes have to respect.
type Flags uint8

// The flags.
const (
	NoContraction  Flags = 1 << iota // fast math must leave it alone
	Relaxed                          // RelaxedPrecision
	NonUniform                       // the decoration of that name
	InBounds                         // an access chain that promises to stay inside its object
	NoSignedWrap                     // the decoration of that name
	NoUnsignedWrap                   // likewise
)

// Inst is an instruction without its arguments.
type Inst struct {
	Op    Op
	Flags Flags
	Type  Type
	Imm   Imm
	Note  Note
	Source
}

type node struct {
	Inst
	block        Block
	first, count uint32 // its arguments, in Func.args
}

// Func is a function.
type Func struct {
	Module  *Module
	ID      FuncID
	Result  Type
	Params  []Value
	Control spv.FunctionControl
	Debug   Const // the DebugFunction that it is the definition of, or 0
	Annotations

	nodes   []node
	alias   []Value // what replaced each value, or 0
	args    []Value
	stale   bool // args may name a value that was replaced
	blocks  []*BlockInfo
	spare   []BlockInfo // the next blocks, allocated together
	consts  map[Const]Value
	globals map[Global]Value
}

// NewFunc adds a function that has an empty entry block.
func (m *Module) NewFunc(name string, result Type) *Func {
	f := &Func{
		Module: m, ID: FuncID(len(m.funcs)), Result: result, Annotations: Annotations{Name: name},
		nodes: make([]node, 1, 8), alias: make([]Value, 1, 8), blocks: make([]*BlockInfo, 1),
		consts: map[Const]Value{}, globals: map[Global]Value{},
	}
	m.funcs = append(m.funcs, f)
	f.NewBlock()
	return f
}

func (f *Func) clone(into *Module) *Func {
	c := *f
	c.Module, c.Params, c.spare = into, slices.Clone(f.Params), nil
	c.nodes, c.alias, c.args = slices.Clone(f.nodes), slices.Clone(f.alias), slices.Clone(f.args)
	c.consts, c.globals = maps.Clone(f.consts), maps.Clone(f.globals)
	c.blocks = make([]*BlockInfo, len(f.blocks))
	infos := make([]BlockInfo, len(f.blocks))
	for b, info := range f.Blocks() {
		infos[b] = info.clone()
		c.blocks[b] = &infos[b]
	}
	return &c
}

// Grow makes room for n more instructions.
func (f *Func) Grow(n int) {
	f.nodes, f.alias, f.args = slices.Grow(f.nodes, n), slices.Grow(f.alias, n), slices.Grow(f.args, 2*n)
}

// NumValues bounds the handles of the function's values, the removed ones too.
func (f *Func) NumValues() int { return len(f.nodes) }

// New makes an instruction that is in no block yet.
func (f *Func) New(in Inst, args ...Value) Value {
	if len(f.nodes) == cap(f.nodes) {
		f.Grow(len(f.nodes)) // append alone grows large slices by too little
	}
	f.nodes = append(f.nodes, node{Inst: in, first: uint32(len(f.args)), count: uint32(len(args))})
	f.alias = append(f.alias, 0)
	for _, a := range args {
		f.args = append(f.args, f.admit(a))
	}
	return Value(len(f.nodes) - 1)
}

// admit returns a value that is to be an argument. Whether it exists is for the verifier to say.
func (f *Func) admit(arg Value) Value {
	if int(arg) < len(f.alias) && f.alias[arg] != 0 {
		f.stale = true
	}
	return arg
}

// AddParam adds a parameter.
func (f *Func) AddParam(t Type) Value {
	v := f.New(Inst{Op: OpParam, Type: t, Imm: Imm(len(f.Params))})
	f.Params = append(f.Params, v)
	return v
}

// Const returns the one value that stands for c in this function.
func (f *Func) Const(c Const) Value {
	v, found := f.consts[c]
	if !found {
		v = f.New(Inst{Op: OpConst, Type: f.Module.Const(c).Type, Imm: Imm(c)})
		f.consts[c] = v
	}
	return v
}

// Splat returns the constant scalar or vector that has bits in every lane.
func (f *Func) Splat(t Type, bits uint64) Value { return f.Const(f.Module.Splat(t, bits)) }

// Global returns the one value that points to g in this function.
func (f *Func) Global(g Global) Value {
	v, found := f.globals[g]
	if !found || f.Op(v) != OpGlobal {
		v = f.New(Inst{Op: OpGlobal, Type: f.Module.Global(g).Type, Imm: Imm(g)})
		f.globals[g] = v
	}
	return v
}

// Inst returns a copy of the instruction.
func (f *Func) Inst(v Value) Inst { return f.nodes[v].Inst }

// SetInst changes all of an instruction but its arguments and its place.
func (f *Func) SetInst(v Value, in Inst) { f.nodes[v].Inst = in }

// Op returns the op of v, which is OpNone once v is removed or replaced.
func (f *Func) Op(v Value) Op { return f.nodes[v].Op }

// Type returns the type of v.
func (f *Func) Type(v Value) Type { return f.nodes[v].Type }

// Flags returns the flags of v.
func (f *Func) Flags(v Value) Flags { return f.nodes[v].Flags }

// Imm returns the immediate of v.
func (f *Func) Imm(v Value) Imm { return f.nodes[v].Imm }

// BlockOf returns the block that holds v, or 0 for a constant, a global or a parameter.
func (f *Func) BlockOf(v Value) Block { return f.nodes[v].block }

// ConstOf returns the constant that v stands for, or 0.
func (f *Func) ConstOf(v Value) Const {
	if n := &f.nodes[v]; n.Op == OpConst {
		return Const(n.Imm)
	}
	return 0
}

// ScalarBits returns the bits of v, if it is a scalar constant whose value is known now.
func (f *Func) ScalarBits(v Value) (bits uint64, known bool) {
	return f.Module.ScalarBits(f.ConstOf(v))
}

// GlobalOf returns the global that v stands for, or 0.
func (f *Func) GlobalOf(v Value) Global {
	if n := &f.nodes[v]; n.Op == OpGlobal {
		return Global(n.Imm)
	}
	return 0
}

// Callee returns the function that a call calls.
func (f *Func) Callee(call Value) *Func { return f.Module.Func(FuncID(f.Imm(call))) }

// Path returns the indices of an extract, an insert or a shuffle.
func (f *Func) Path(v Value) []uint32 { return f.Module.Path(f.Imm(v)) }

// Address returns the fixed part of a flat access.
func (f *Func) Address(v Value) Address { return f.Module.Address(f.Imm(v)) }

// Effects says what v does besides giving its result.
func (f *Func) Effects(v Value) Effects {
	n := &f.nodes[v]
	info := n.Op.Info()
	switch info.Imm {
	case ImmForeign:
		return f.Module.Foreign(n.Imm).Effects
	case ImmAccess:
		if a := f.Module.Access(n.Imm); (a.Mask|a.Source.Mask)&spv.MemoryAccessVolatile != 0 {
			return info.Effects | Volatile
		}
	case ImmAddress:
		// A computed index may be in bounds only because of a branch above the load.
		if n.Op == OpLoadAt && f.Module.Address(n.Imm).Space == SpaceConstant && f.Op(f.Arg(v, 0)) == OpConst {
			return 0
		}
	}
	return info.Effects
}

// Args returns the arguments of v, with replacements applied. Change them only
// through [Func.SetArg] and [Func.SetArgs]. After [Func.Sweep] this writes nothing.
func (f *Func) Args(v Value) []Value {
	n := &f.nodes[v]
	args := f.args[n.first : n.first+n.count : n.first+n.count]
	if f.stale {
		f.resolveAll(args)
	}
	return args
}

func (f *Func) resolveAll(args []Value) {
	for i, a := range args {
		if f.alias[a] != 0 {
			args[i] = f.Resolve(a)
		}
	}
}

// Arg returns argument i of v.
func (f *Func) Arg(v Value, i int) Value {
	n := &f.nodes[v]
	return f.Resolve(f.args[n.first : n.first+n.count][i])
}

// SetArg changes argument i of v.
func (f *Func) SetArg(v Value, i int, arg Value) {
	n := &f.nodes[v]
	f.args[n.first : n.first+n.count][i] = f.admit(arg)
}

// SetArgs changes all arguments of v.
func (f *Func) SetArgs(v Value, args ...Value) {
	n := &f.nodes[v]
	if len(args) > int(n.count) {
		n.first = uint32(len(f.args))
		f.args = append(f.args, args...)
	} else {
		copy(f.args[n.first:], args)
	}
	n.count = uint32(len(args))
	for _, a := range args {
		f.admit(a)
	}
}

// DropPhiArg removes argument i of a phi, in constant time: the last one takes its place.
func (f *Func) DropPhiArg(phi Value, i int) {
	n := &f.nodes[phi]
	n.count--
	f.args[n.first+uint32(i)] = f.args[n.first+n.count]
}

// Replace removes old and makes every use of it a use of by, in constant time.
func (f *Func) Replace(old, by Value) {
	if by = f.Resolve(by); by != old {
		f.alias[old], f.stale = by, true
		f.Remove(old)
	}
}

// Remove deletes an instruction that is no longer used. It stays in its block's
// lists, as OpNone, until [Func.Sweep].
func (f *Func) Remove(v Value) {
	n := &f.nodes[v]
	n.Op, n.count = OpNone, 0
}

// Resolve returns what stands for v after all replacements so far.
func (f *Func) Resolve(v Value) Value {
	root := v
	for f.alias[root] != 0 {
		root = f.alias[root]
	}
	for v != root && f.alias[v] != root {
		v, f.alias[v] = f.alias[v], root
	}
	return root
}

// Sweep drops removed instructions from their blocks and applies all
// replacements. A pass that removes or replaces ends with it.
func (f *Func) Sweep() {
	if f.stale {
		f.resolveAll(f.args)
		f.stale = false
	}
	for _, info := range f.Blocks() {
		info.Phis, info.Insts = f.remaining(info.Phis), f.remaining(info.Insts)
	}
}

// remaining drops the removed instructions from a list, in place.
func (f *Func) remaining(list []Value) []Value {
	kept := 0
	for i, v := range list {
		if f.nodes[v].Op != OpNone {
			if kept != i {
				list[kept] = v
			}
			kept++
		}
	}
	return list[:kept]
}
