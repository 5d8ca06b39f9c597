package gofront

// Pointers and slices as integers.
//
// A Go pointer may lead into a buffer, a local, shared memory or a table, which
// have different types in the IR, and may change from one to another. So it is kept
// as a selector and indices. Each variable in memory is a root, and each part of its
// type a node, numbered in preorder; the selector is the number of a node, or 0 for
// nil. Going to a field or an element then adds a constant to the selector, whatever
// the root. The indices are those of the arrays on the way, innermost first. A slice
// is a pointer to its first element, a length and a capacity.
//
// Nearly always the selector is a constant, and an access is emitted at once. Any
// other waits until the function is complete, when pointerflow.go finds the values
// that its selector can have, and it becomes a switch over those.

import (
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// The leaves of a pointer, and of a slice.
const (
	selectorLeaf  = 0
	offsetLeaf    = 1 // the innermost index
	maxIndices    = 4
	pointerLeaves = 1 + maxIndices
	lengthLeaf    = pointerLeaves
	capacityLeaf  = lengthLeaf + 1
	sliceLeaves   = capacityLeaf + 1
)

// root is a variable in memory.
type root struct {
	name     string
	shape    *shape // for a slice parameter, that of an element
	storage  spv.StorageClass
	pointer  ir.Value
	readOnly bool
	role     gokernel.Role // of a parameter
	param    int
	first    uint32    // its node
	loop     *loop     // in each round of which Go would make it anew
	declared token.Pos // of a local
}

// memory is what the compiler keeps for pointers.
type memory struct {
	roots    []*root
	deferred []deferredAccess
	flows    []flow
}

// access is something done through a pointer.
type access struct {
	result ir.Type
	writes bool
	emit   func(r *root, pointer ir.Value) ir.Value
}

type deferredAccess struct {
	access
	place         *place
	header, merge ir.Block
	phi           ir.Value
	pos           token.Pos
	source        ir.Source
}

// addRoot returns the place of the whole variable, or of element 0 of a slice parameter.
func (c *compiler) addRoot(r *root, t types.Type) *place {
	r.first = 1
	if len(c.roots) > 0 {
		last := c.roots[len(c.roots)-1]
		r.first = last.first + last.shape.nodes
	}
	c.roots = append(c.roots, r)
	p := &place{shape: r.shape, goType: t, selector: c.integer(int(r.first)), stable: r.readOnly}
	if r.role == gokernel.Slice {
		p.indices = []ir.Value{c.integer(0)}
	}
	return p
}

func (c *compiler) rootOf(node uint32) *root {
	return c.roots[sort.Search(len(c.roots), func(i int) bool { return c.roots[i].first > node })-1]
}

// anyElement stands in a path for the index of an array.
const anyElement = -1

// pathTo returns the fields and elements that lead from a root to one of its nodes, and that node's shape.
func (r *root) pathTo(node uint32) (path []int, s *shape) {
	if r.role == gokernel.Slice {
		path = append(path, 0, anyElement)
	}
	for s, node = r.shape, node-r.first; node > 0; {
		if s.elem != nil {
			path, s, node = append(path, anyElement), s.elem, node-1
			continue
		}
		i := sort.Search(len(s.fields), func(i int) bool { return s.fields[i].node > node }) - 1
		path, s, node = append(path, i), s.fields[i].shape, node-s.fields[i].node
	}
	if r.role == gokernel.Shared && len(path) > 0 {
		path = path[1:] // the variable is the one field of a lane.Shared
	}
	return path, s
}

// isStored reports whether the root has the layout of the host.
func (r *root) isStored() bool {
	return r.storage == spv.StorageClassStorageBuffer || r.storage == spv.StorageClassPushConstant
}

// addressOf returns a pointer to a place in memory.
func (c *compiler) addressOf(p *place) value {
	pointer := append(make(value, 0, sliceLeaves), p.selector)
	pointer = append(pointer, p.indices[:min(len(p.indices), maxIndices)]...)
	for len(pointer) < pointerLeaves {
		pointer = append(pointer, c.integer(0))
	}
	return pointer
}

// pointee returns the place that a pointer leads to, or the first element of a slice. It checks nothing.
func (c *compiler) pointee(pointer value, t types.Type, at token.Pos) *place {
	s, err := c.shapes.of(t)
	if err != nil {
		panic(c.refusef(at, "%v", err))
	}
	return &place{shape: s, goType: t, selector: pointer[selectorLeaf], indices: pointer[offsetLeaf:pointerLeaves]}
}

func (c *compiler) dereference(pointer value, t types.Type, at token.Pos) *place {
	c.at(at)
	c.check(launch.FaultPanic, c.test(ir.OpINe, pointer[selectorLeaf], c.integer(0)), 0, 0)
	return c.pointee(pointer, t, at)
}

// advance returns the selector of a part of p. That of nil stays 0.
func (c *compiler) advance(p *place, nodes uint32) ir.Value {
	zero := c.integer(0)
	moved := c.pick(c.test(ir.OpIEq, p.selector, zero), zero, c.add(p.selector, c.integer(int(nodes))))
	if c.ConstOf(moved) == 0 {
		c.flows = append(c.flows, flow{kind: flowsOn, from: p.selector, to: moved, shape: p.shape, nodes: nodes})
	}
	return moved
}

// through makes an access to a place in memory.
func (c *compiler) through(p *place, a access) ir.Value {
	if node, known := c.ScalarBits(c.Resolve(p.selector)); known {
		return c.accessNode(p, a, uint32(node))
	}
	d := deferredAccess{access: a, place: p, header: c.At, merge: c.NewBlock(), pos: c.pos, source: c.Source}
	c.flowInto(d.merge)
	if a.result != ir.Void {
		d.phi = c.Emit(ir.OpPhi, a.result)
	}
	c.deferred = append(c.deferred, d)
	return d.phi
}

func (c *compiler) accessNode(p *place, a access, node uint32) ir.Value {
	if node == 0 { // a check has failed already
		return c.nothing(a)
	}
	r := c.rootOf(node)
	if r.readOnly && a.writes {
		if r.name == "" && c.effect != nil {
			c.errorf(c.pos, "the keys of a curve are constants: scale or mix what At returns")
		} else {
			c.errorf(c.pos, noTableWrite, r.name)
		}
		return c.nothing(a)
	}
	path, _ := r.pathTo(node)
	if len(path) == 0 {
		return a.emit(r, r.pointer)
	}
	if r.role == gokernel.Image {
		return a.emit(r, c.pointToTexel(r, p.indices))
	}
	args, t, open := make([]ir.Value, 1+len(path)), c.Module.Elem(c.Type(r.pointer)), p.indices
	for _, step := range path {
		t = c.Module.Part(t, uint32(max(step, 0)))
	}
	for i, step := range slices.Backward(path) {
		switch {
		case step != anyElement:
			args[i+1] = c.integer(step)
		case len(open) == 0:
			c.errorf(c.pos, "a pointer or a slice can lie inside at most %d arrays: index %s directly", maxIndices, r.name)
			return c.nothing(a)
		default:
			args[i+1], open = open[0], open[1:]
		}
	}
	args[0] = r.pointer
	return a.emit(r, c.Emit(ir.OpAccess, c.Module.Pointer(r.storage, t), args...))
}

func (c *compiler) nothing(a access) ir.Value {
	if a.result == ir.Void {
		return 0
	}
	return c.Const(c.Module.Zero(a.result))
}

// complete emits a deferred access for each node that it can reach.
func (c *compiler) complete(d *deferredAccess, nodes []uint32) {
	c.At, c.pos, c.Source = d.header, d.pos, d.source
	if len(nodes) == 0 {
		nodes = []uint32{0}
	}
	arms := []ir.Case{{Target: d.header}}
	if len(nodes) > 1 {
		arms = make([]ir.Case, len(nodes))
		for i, node := range nodes {
			arms[i] = ir.Case{Value: uint64(node), Target: c.NewBlock()}
		}
		c.Block(d.merge).Preds = nil
		c.Block(d.header).Header = ir.Header{Construct: ir.Selection, Merge: d.merge}
		c.Switch(d.place.selector, arms[0].Target, arms[1:])
	}
	// Pointers that were kept in one variable in memory cannot be told apart.
	unsure := c.hasPointerLoads() && slices.ContainsFunc(nodes, func(n uint32) bool { return n != 0 && !c.rootOf(n).readOnly })
	results := make([]ir.Value, len(nodes))
	for i, node := range nodes {
		if c.At = arms[i].Target; unsure && d.writes && c.rootOf(node).readOnly {
			c.check(launch.FaultPanic, c.boolean(false), 0, 0)
			node = 0
		}
		if results[i] = c.accessNode(d.place, d.access, node); len(nodes) > 1 {
			c.Jump(d.merge)
		}
	}
	switch {
	case d.phi != 0 && len(nodes) == 1:
		c.Replace(d.phi, results[0])
	case d.phi != 0:
		c.SetArgs(d.phi, results...)
	}
}
