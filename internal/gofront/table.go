package gofront

// Package-level variables, which a kernel may read if their values are known now.
//
// An initializer is lowered like any expression, and must fold to a constant.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (c *compiler) table(v *types.Var, at token.Pos) *place {
	if p := c.tables[v]; p != nil {
		return p
	}
	s, d := c.shapeOf(v.Type(), at), c.loader.decls[v.Pos()]
	spec := d.node.(*ast.ValueSpec)
	if write := c.loader.writes[v]; write != 0 {
		if c.decl != nil && d.file.pkg.declAt(write) == c.decl {
			panic(c.refusef(write, "a kernel cannot write to the package-level variable %s: pass a slice, or use a local copy", v.Name()))
		}
		panic(c.refusef(at, "a kernel would not see the write to %s at %s: pass it as a parameter", v.Name(), c.fset.Position(write)))
	}
	if len(spec.Values) != len(spec.Names) {
		panic(c.refusef(at, "package-level variable %s has no initializer of its own: give it one, or pass it as a parameter", v.Name()))
	}
	initializer := spec.Values[slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Pos() == v.Pos() })]
	whole := c.initialValue(d, initializer, s)
	if c.ConstOf(whole) == 0 {
		panic(c.refusef(at, "the value of %s is not known when compiling: write it as a literal, or pass it as a parameter", v.Name()))
	}
	c.tables[v] = c.constantRoot(v.Name(), v.Type(), s, whole)
	return c.tables[v]
}

// initialValue lowers an initializer in a block that nothing reaches.
func (c *compiler) initialValue(d *decl, e ast.Expr, s *shape) ir.Value {
	at, dead, pos, source, caller := c.At, c.dead, c.pos, c.Source, c.frame
	c.start(c.NewBlock())
	c.dead, c.frame = false, &frame{caller: caller, decl: d}
	whole := c.pack(s, c.evalAs(e, s))
	c.At, c.dead, c.pos, c.Source, c.frame = at, dead, pos, source, caller
	return whole
}

// tableName returns the variable whose initializer the current frame is, or "".
func (c *compiler) tableName() string {
	if spec, is := c.decl.node.(*ast.ValueSpec); is {
		return spec.Names[0].Name
	}
	return ""
}

// constantRoot makes read-only memory.
func (c *compiler) constantRoot(name string, t types.Type, s *shape, whole ir.Value) *place {
	g := c.Module.AddGlobal(ir.GlobalInfo{
		Type: c.Module.Pointer(spv.StorageClassPrivate, s.ir), Init: c.ConstOf(whole), Annotations: ir.Annotations{Name: name},
	})
	p := c.addRoot(&root{name: name, shape: s, storage: spv.StorageClassPrivate, pointer: c.Global(g), readOnly: true}, t)
	if s.hasPointer {
		c.flows = append(c.flows, flow{kind: flowsStore, from: whole, to: p.selector, shape: s})
	}
	return p
}

// constantAt returns what a place in memory holds, if that is known now, and otherwise 0.
func (c *compiler) constantAt(p *place) ir.Value {
	node, _ := c.ScalarBits(p.selector)
	if node == 0 {
		return 0
	}
	r := c.rootOf(uint32(node))
	if r.storage != spv.StorageClassPrivate {
		return 0
	}
	path, _ := r.pathTo(uint32(node))
	open := p.indices
	for i, step := range slices.Backward(path) {
		if step == anyElement {
			if len(open) == 0 || c.ConstOf(open[0]) == 0 {
				return 0
			}
			index, _ := c.ScalarBits(open[0])
			path[i], open = int(min(index, maxScalars)), open[1:]
		}
	}
	constant := c.Module.Global(c.GlobalOf(r.pointer)).Init
	for _, step := range path {
		if constant = c.Module.ConstPart(constant, uint32(step)); constant == 0 {
			return 0
		}
	}
	return c.Const(constant)
}
