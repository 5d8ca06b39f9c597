package gofront

// Package-level variables, which a kernel may read if their values are known now.
//
// An initializer is lowered like any expression. If it does not fold to a constant, the interpreter runs it.

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"time"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

func (c *compiler) table(v *types.Var, at token.Pos) *place {
	if p := c.tables[v]; p != nil {
		return p
	}
	s, d := c.shapeOf(v.Type(), at), c.loader.decls[v.Pos()]
	spec := d.node.(*ast.ValueSpec)
	if found := c.loader.host().findChange(v); found.escapes {
		panic(c.refusef(at, "a kernel would not see a change to %s, which at %s goes to code that may write to it: "+
			"hand on a copy there, or pass it as a parameter", v.Name(), c.fset.Position(found.at)))
	} else if found.at != 0 {
		panic(c.refusef(at, "a kernel would not see the change to %s at %s: pass it as a parameter", v.Name(), c.fset.Position(found.at)))
	}
	if len(spec.Values) != len(spec.Names) {
		panic(c.refusef(at, "package-level variable %s has no initializer of its own: give it one, or pass it as a parameter", v.Name()))
	}
	initializer := spec.Values[slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Pos() == v.Pos() })]
	whole := c.fold(d, initializer, s)
	if whole == 0 {
		whole = c.compute(v, d, initializer, at)
	}
	c.tables[v] = c.constantRoot(v.Name(), v.Type(), s, whole)
	return c.tables[v]
}

// fold lowers an initializer in a block that nothing reaches, and returns its value if that is a constant, or else 0.
func (c *compiler) fold(d *decl, e ast.Expr, s *shape) ir.Value {
	at, dead, pos, source, caller := c.At, c.dead, c.pos, c.Source, c.frame
	checks, locals, refused := c.checks, len(c.Block(ir.Entry).Insts), len(c.loader.errors)
	c.start(c.NewBlock())
	c.dead, c.frame = false, &frame{caller: caller, decl: d}
	whole := c.pack(s, c.evalAs(e, s))
	c.At, c.dead, c.pos, c.Source, c.frame = at, dead, pos, source, caller
	if len(c.loader.errors) > refused {
		panic(refusal{})
	}
	if mayPointToLocal := s.hasPointer && len(c.Block(ir.Entry).Insts) > locals; c.ConstOf(whole) == 0 || c.checks > checks || mayPointToLocal {
		return 0
	}
	return whole
}

// initializerTime bounds the wait for an initializer that may never end.
const initializerTime = 10 * time.Second

// compute interprets an initializer, as a kernel of its own that stores the value in a buffer.
func (c *compiler) compute(v *types.Var, d *decl, e ast.Expr, at token.Pos) ir.Value {
	s := c.shapeOf(v.Type(), at)
	if s.host == nil {
		panic(c.refusef(at, notLiteral, v.Name()))
	}
	if c.loader.computed[v] == nil {
		module := gokernel.NewBuilder()
		ss := newShapes(module)
		own, _ := ss.of(v.Type()) // the builder tells types apart by their pointers
		entry, err := module.Declare(v.Name(), [3]uint32{1, 1, 1}, gokernel.Param{Role: gokernel.Slice, Type: own.host})
		if err != nil {
			panic(c.refusef(at, "the initializer of %s: %v", v.Name(), err))
		}
		inner := newCompiler(c.loader, ss, entry, e.Pos())
		inner.decl = d
		inner.run(func() {
			out := inner.pointee(inner.argument(0, types.NewParam(e.Pos(), nil, "", types.NewSlice(v.Type()))).value, v.Type(), e.Pos())
			inner.store(out, inner.evalAs(e, out.shape))
		})
		if inner.failed {
			panic(refusal{})
		}
		if c.loader.computed[v], err = interpret(module.Code, s.host.Size); err != nil {
			panic(c.refusef(at, "the initializer of %s fails: %v", v.Name(), err))
		}
	}
	return c.Const(c.Module.FromLeaves(s.ir, appendStored(nil, s.host, c.loader.computed[v])))
}

func interpret(code *ir.Module, size int) ([]byte, error) {
	if err := ir.Verify(code); err != nil {
		return nil, fmt.Errorf("this is a bug in weft: %w", err)
	}
	program, err := interp.New(code, code.EntryPoints[0])
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), initializerTime)
	defer cancel()
	one, out := [3]uint32{1, 1, 1}, make([]byte, size)
	err = program.Run(ctx, &launch.Dispatch{Groups: one, Size: one, Threads: 1, Buffers: []launch.Buffer{{Data: out}}})
	if fault, is := errors.AsType[*launch.Fault](err); is {
		return nil, fmt.Errorf("%s:%d: %s", fault.File, fault.Line, fault.Cause())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("it takes more than %v", initializerTime)
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

// appendStored appends the bits of the scalars of a t that starts the bytes.
func appendStored(leaves []ir.Leaf, t *gokernel.Type, stored []byte) []ir.Leaf {
	if t.Kind < gokernel.Array {
		var word [8]byte
		copy(word[:], stored[:t.Size])
		return append(leaves, ir.Leaf{Word: binary.LittleEndian.Uint64(word[:])})
	}
	for i := range t.NumParts() {
		part, offset := t.Part(i)
		leaves = appendStored(leaves, part, stored[offset:])
	}
	return leaves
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
