package gofront

// Places: where a value is, and loading and storing there.

import (
	"go/token"
	"go/types"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

// place is in memory if it has a selector, in SSA variables if it has registers, and otherwise just a value.
type place struct {
	*shape
	goType    types.Type
	value     value
	registers []ssa.Var // one for each leaf
	selector  ir.Value
	indices   []ir.Value
	stable    bool // it is memory that does not change
	copied    bool // it is an element in a call of copy
}

// maxCopied bounds what is loaded or stored in one piece, since code grows with it.
const maxCopied = 1 << 16

func (c *compiler) valuePlace(t types.Type, at token.Pos, v value) *place {
	return &place{shape: c.shapeOf(t, at), goType: t, value: v}
}

// local makes a variable in memory that holds v, which may be nil if that does not matter.
func (c *compiler) local(name string, t types.Type, s *shape, v value) *place {
	pointer := c.New(ir.Inst{
		Op: ir.OpLocal, Type: c.Module.Pointer(spv.StorageClassFunction, s.ir),
		Note: c.Module.AddNote(ir.Annotations{Name: name}), Source: c.Source,
	})
	if name == "" {
		name = "this value"
	}
	r := &root{name: name, shape: s, storage: spv.StorageClassFunction, pointer: c.Append(ir.Entry, pointer), loop: c.loop, declared: c.pos}
	p := c.addRoot(r, t)
	if v != nil {
		c.store(p, v)
	}
	return p
}

// inMemory returns p, or a copy of it in memory.
func (c *compiler) inMemory(p *place) *place {
	if p.selector != 0 {
		return p
	}
	return c.copyOf(p)
}

// copyOf returns memory that holds what p does now, and that nothing else can change.
func (c *compiler) copyOf(p *place) *place {
	if p.stable {
		return p
	}
	v := c.load(p)
	if constant := c.ConstOf(v[0]); p.kind == arrayShape && constant != 0 {
		return c.constantRoot("", p.goType, p.shape, v[0])
	}
	return c.local("", p.goType, p.shape, v)
}

func (c *compiler) field(p *place, i int) *place {
	f := p.fields[i]
	part := &place{shape: f.shape, goType: p.goType.Underlying().(*types.Struct).Field(i).Type(), stable: p.stable}
	switch end := f.leaf + len(f.leaves); {
	case p.selector != 0:
		part.selector, part.indices = c.advance(p, f.node), p.indices
	case p.registers != nil:
		part.registers = p.registers[f.leaf:end]
	default:
		part.value = p.value[f.leaf:end:end]
	}
	return part
}

// element returns an element of an array. It checks nothing.
func (c *compiler) element(p *place, index ir.Value) *place {
	part := &place{shape: p.elem, goType: p.goType.Underlying().(*types.Array).Elem()}
	if i, known := c.ScalarBits(index); known && p.selector == 0 && i < uint64(p.length) {
		part.value = c.unpack(nil, p.elem, c.partOf(p.shape, c.load(p)[0], int(i)))
		return part
	}
	p = c.inMemory(p)
	part.selector, part.indices, part.stable = c.advance(p, 1), append([]ir.Value{index}, p.indices...), p.stable
	return part
}

// sliceElement returns an element of a slice. It checks nothing.
func (c *compiler) sliceElement(slice value, elem types.Type, index ir.Value, at token.Pos) *place {
	p := c.pointee(slice, elem, at)
	p.indices = append([]ir.Value{c.add(slice[offsetLeaf], index)}, p.indices[1:]...)
	return p
}

// sliceOf returns the slice of all of an array that is in memory.
func (c *compiler) sliceOf(array *place) value {
	length := c.integer(array.length)
	return append(c.addressOf(c.element(array, c.integer(0))), length, length)
}

func (c *compiler) load(p *place) value {
	switch {
	case p.registers != nil:
		v := make(value, len(p.registers))
		for i, x := range p.registers {
			v[i] = c.read(x)
		}
		return v
	case p.selector == 0:
		return p.value
	}
	c.checkCopy(p)
	if len(p.leaves) == 0 {
		return nil
	}
	if whole := c.constantAt(p); whole != 0 {
		return c.unpack(nil, p.shape, whole)
	}
	whole := c.through(p, access{result: p.ir, emit: func(r *root, pointer ir.Value) ir.Value {
		c.noteCopy(p, r)
		if r.role == gokernel.Image {
			return c.texelAtomic(ir.OpAtomicLoad, p.ir, pointer)
		}
		switch v := c.Load(pointer); {
		case r.role == gokernel.Uniform:
			return c.shapes.module.DecodeUniform(&c.Builder, p.host, v)
		case r.isStored():
			return c.shapes.module.Decode(&c.Builder, p.host, v)
		case c.Type(v) != p.ir: // all of a lane.Shared
			return c.Emit(ir.OpConstruct, p.ir, v)
		default:
			return v
		}
	}})
	if p.hasPointer {
		c.flows = append(c.flows, flow{kind: flowsLoad, from: p.selector, to: whole, shape: p.shape})
	}
	return c.unpack(nil, p.shape, whole)
}

func (c *compiler) store(p *place, v value) {
	for i, x := range p.registers {
		c.write(x, v[i])
	}
	if p.selector == 0 || len(p.leaves) == 0 {
		return
	}
	c.checkCopy(p)
	whole := c.pack(p.shape, v)
	if p.hasPointer {
		c.flows = append(c.flows, flow{kind: flowsStore, from: whole, to: p.selector, shape: p.shape})
	}
	c.through(p, access{writes: true, emit: func(r *root, pointer ir.Value) ir.Value {
		c.noteCopy(p, r)
		switch {
		case r.role == gokernel.Image:
			c.texelAtomic(ir.OpAtomicStore, ir.Void, pointer, whole)
		case r.isStored():
			c.Store(pointer, c.shapes.module.Encode(&c.Builder, p.host, whole))
		case c.Module.Elem(c.Type(pointer)) != p.ir: // all of a lane.Shared
			c.Store(pointer, c.extract(whole, 0))
		default:
			c.Store(pointer, whole)
		}
		return 0
	}})
}

func (c *compiler) noteCopy(p *place, r *root) {
	if p.copied && r.role == gokernel.Slice {
		c.entry.Params[r.param].Copied = true
	}
}

func (c *compiler) checkCopy(p *place) {
	if c.shapeOf(p.goType, c.pos); c.Module.Leaves(p.ir) > maxCopied {
		panic(c.refusef(c.pos, "a kernel cannot make or copy a value of more than %d numbers: use a slice or a pointer", maxCopied))
	}
}

// pack joins the leaves of a value into one IR value.
func (c *compiler) pack(s *shape, v value) ir.Value {
	switch s.kind {
	case structShape:
		parts := make([]ir.Value, len(s.fields))
		for i, f := range s.fields {
			parts[i] = c.pack(f.shape, v[f.leaf:][:len(f.leaves)])
		}
		return c.construct(s, parts)
	case pointerShape, sliceShape:
		return c.construct(s, v)
	}
	return v[0]
}

// unpack appends the leaves of one IR value.
func (c *compiler) unpack(v value, s *shape, whole ir.Value) value {
	switch s.kind {
	case structShape:
		for i, f := range s.fields {
			v = c.unpack(v, f.shape, c.partOf(s, whole, i))
		}
	case pointerShape, sliceShape:
		for i := range s.leaves {
			v = append(v, c.partOf(s, whole, i))
		}
	default:
		v = append(v, whole)
	}
	return v
}

// partHasPointer reports whether there is a selector in part i of the packed form of s.
func (s *shape) partHasPointer(i int) bool {
	switch s.kind {
	case structShape:
		return s.fields[i].hasPointer
	case arrayShape:
		return s.hasPointer
	}
	return i == selectorLeaf
}

func (c *compiler) construct(s *shape, parts []ir.Value) ir.Value {
	whole := c.op(ir.OpConstruct, s.ir, parts...)
	for i, part := range parts {
		if s.partHasPointer(i) {
			c.flows = append(c.flows, flow{from: part, to: whole})
		}
	}
	return whole
}

func (c *compiler) partOf(s *shape, whole ir.Value, i int) ir.Value {
	part := c.extract(whole, i)
	if s.partHasPointer(i) && c.Op(whole) != ir.OpConstruct && c.ConstOf(part) == 0 {
		c.flows = append(c.flows, flow{from: whole, to: part})
	}
	return part
}
