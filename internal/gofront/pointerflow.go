package gofront

// Finding where pointers can lead.
//
// Each IR value that is a selector, or a composite with selectors in it, gets the
// set of nodes that it may name, and so does the content of each root. The sets grow
// along phis and along the flows that were noted while lowering, until none changes.
//
// They also show when a variable is used after the round of the loop that declared
// it. Go would allocate a new one for each round, which a kernel cannot.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

type flowKind uint8

const (
	flowsInto  flowKind = iota // into or out of a composite
	flowsOn                    // to a field or an element
	flowsLoad                  // from is the selector of the memory
	flowsStore                 // to is the selector of the memory
)

type flow struct {
	kind     flowKind
	from, to ir.Value
	shape    *shape // of the memory
	nodes    uint32 // how far it goes on
}

// nodeSet is sorted, and never has the node of nil.
type nodeSet []uint32

type pointerSolver struct {
	*compiler
	sets     map[ir.Value]*nodeSet
	contents map[*root]*nodeSet
	phis     []ir.Value
	searched int // the phis whose arguments have sets
	changed  bool
}

func (c *compiler) hasPointerLoads() bool {
	return slices.ContainsFunc(c.flows, func(f flow) bool { return f.kind == flowsLoad })
}

func (c *compiler) resolvePointers() {
	if len(c.deferred) == 0 {
		return
	}
	s := &pointerSolver{compiler: c, sets: map[ir.Value]*nodeSet{}, contents: map[*root]*nodeSet{}, changed: true}
	for _, d := range c.deferred {
		s.set(d.place.selector)
	}
	for s.changed {
		s.changed = false
		for _, f := range c.flows {
			s.follow(f)
		}
		s.followPhis()
	}
	s.checkLifetimes()
	targets := make([][]uint32, len(c.deferred))
	for i, d := range c.deferred { // before any value is replaced
		targets[i] = s.nodesOf(d.place.selector, d.place.shape)
	}
	for i := range c.deferred {
		c.complete(&c.deferred[i], targets[i])
	}
}

func (s *pointerSolver) set(v ir.Value) *nodeSet {
	v = s.Resolve(v)
	set := s.sets[v]
	if set == nil {
		set = new(nodeSet)
		s.sets[v] = set
		if node, _ := s.ScalarBits(v); node != 0 {
			*set = nodeSet{uint32(node)}
		} else if s.Op(v) == ir.OpPhi {
			s.phis = append(s.phis, v)
		}
	}
	return set
}

func (s *pointerSolver) content(node uint32) *nodeSet {
	r := s.rootOf(node)
	if s.contents[r] == nil {
		s.contents[r] = new(nodeSet)
	}
	return s.contents[r]
}

func (s *pointerSolver) grow(set *nodeSet, nodes ...uint32) {
	for _, node := range nodes {
		if at, found := slices.BinarySearch(*set, node); !found {
			*set, s.changed = slices.Insert(*set, at, node), true
		}
	}
}

// nodesOf returns the nodes of the wanted shape that a selector may name.
func (s *pointerSolver) nodesOf(selector ir.Value, wanted *shape) (nodes []uint32) {
	for _, node := range *s.set(selector) {
		if _, has := s.rootOf(node).pathTo(node); has == wanted {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (s *pointerSolver) follow(f flow) {
	switch f.kind {
	case flowsInto:
		s.grow(s.set(f.to), *s.set(f.from)...)
	case flowsOn:
		for _, node := range s.nodesOf(f.from, f.shape) {
			s.grow(s.set(f.to), node+f.nodes)
		}
	case flowsLoad:
		for _, node := range s.nodesOf(f.from, f.shape) {
			s.grow(s.set(f.to), *s.content(node)...)
		}
	case flowsStore:
		for _, node := range s.nodesOf(f.to, f.shape) {
			s.grow(s.content(node), *s.set(f.from)...)
		}
	}
}

// followPhis finds phis from their uses backwards, and then follows them forwards, so that a long chain takes one round.
func (s *pointerSolver) followPhis() {
	for ; s.searched < len(s.phis); s.searched++ {
		for _, arg := range s.Args(s.phis[s.searched]) {
			s.set(arg)
		}
	}
	for _, phi := range slices.Backward(s.phis) {
		for _, arg := range s.Args(phi) {
			s.grow(s.set(phi), *s.set(arg)...)
		}
	}
}

func (s *pointerSolver) checkLifetimes() {
	for _, phi := range s.phis {
		for _, node := range *s.set(phi) {
			for l := s.rootOf(node).loop; l != nil; l = l.outer {
				if l.header == s.BlockOf(phi) {
					s.outlives(node)
				}
			}
		}
	}
	for _, holder := range s.roots {
		for _, node := range *s.content(holder.first) {
			if !s.rootOf(node).loop.contains(holder.loop) {
				s.outlives(node)
			}
		}
	}
}

func (s *pointerSolver) outlives(node uint32) {
	r := s.rootOf(node)
	s.errorf(r.declared, "a pointer to %s outlasts its round of the loop, for which Go allocates: declare it before the loop, or keep its value", r.name)
}
