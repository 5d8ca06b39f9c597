// SSA repair. Each reload is one more definition of its value, in a block or on an
// edge. The spiller names only what a block itself defines; whatever a block
// inherits in a register still goes by the original value. Here each value with
// reloads becomes a variable of the SSA builder, which says what reaches each block
// and places the phis. A floating value is no different, except that its reloads
// are its only definitions.

package regalloc

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ssa"
)

// edgeReload is a value that an edge brings into a register.
type edgeReload struct {
	edge  int32
	value mir.Value
}

// repairer is the builder's host. In its graph, an edge with reloads is a block,
// numbered after those of the function.
type repairer struct {
	*allocator
	preds   []mir.Block // by edge: where it comes from, or its own block
	origins []mir.Block // where each of the edges' blocks comes from
}

func (a *allocator) repair() {
	r := &repairer{allocator: a, preds: make([]mir.Block, len(a.edges))}
	for i := range a.edges {
		r.preds[i] = a.edges[i].from
	}
	builder := ssa.NewBuilder[mir.Value](r)
	r.writeDefinitions(builder)
	builder.SealAll()
	for _, id := range a.f.Order {
		entry := a.blocks[id].entry
		for i, h := range entry {
			if r.isStale(h.name, id) {
				entry[i].name = builder.ReadAtStart(ssa.Var(h.value), id)
			}
		}
	}
	builder.Finish()
	for _, id := range a.f.Order {
		r.rename(id)
	}
	for _, id := range a.f.Order {
		r.join(id)
	}
}

// writeDefinitions gives the builder those that other blocks can see.
func (r *repairer) writeDefinitions(builder *ssa.Builder[mir.Value]) {
	for _, id := range r.f.Order {
		for _, h := range r.blocks[id].exit {
			if r.values[h.value].is(reloaded) && !r.isStale(h.name, id) {
				builder.Write(ssa.Var(h.value), id, h.name)
			}
		}
	}
	for _, reload := range r.edgeReloads {
		e, node := &r.edges[reload.edge], &r.preds[reload.edge]
		if *node == e.from {
			*node = mir.Block(len(r.blocks) + len(r.origins))
			r.origins = append(r.origins, e.from)
		}
		name := r.newName(e.to, mir.Move, reload.value, r.memoryOf(reload.value))
		r.values[name].flags = onEdge | isPhi
		builder.Write(ssa.Var(reload.value), *node, name)
	}
}

// isStale reports whether a name in b stands for whichever definition reaches the start of b.
func (r *repairer) isStale(name mir.Value, b mir.Block) bool {
	return r.values[name].is(reloaded) && r.f.BlockOf(name) != b
}

// rename gives the uses in a block, and on the edges out of it, the names that reach it.
func (r *repairer) rename(id mir.Block) {
	b := &r.blocks[id]
	for i := range b.entry {
		h := &b.entry[i]
		h.name, r.values[h.value].index = r.f.Resolve(h.name), int32(i)
		if h.read {
			r.values[h.name].flags |= needed
		}
	}
	update := func(name *mir.Value) {
		if r.isStale(*name, id) {
			*name = b.entry[r.values[*name].index].name
		}
	}
	updateStores := func(list int32) {
		for ; list != 0; list = r.stores[list-1].next {
			update(&r.stores[list-1].name)
		}
	}
	for i := range len(b.Insts) + 1 {
		inst := b.instAt(i)
		if inherited := r.values[inst].inherited; inherited != 0 {
			for j, args := 0, r.f.Args(inst); j < len(args); j++ {
				if inherited.Has(j) {
					update(&args[j])
				}
			}
		}
	}
	updateStores(b.stores)
	for _, index := range r.outgoing(b) {
		e := &r.edges[index]
		updateStores(e.stores)
		for i := range e.sources {
			update(&e.sources[i].name)
		}
	}
}

// join lists all that the edges into a block define, and adds the sources of the new names.
// A reload on an edge goes straight into the register of the phi that takes it.
func (r *repairer) join(id mir.Block) {
	b := &r.blocks[id]
	var buffer [2 * maxRegisters]held
	added := buffer[:0]
	for _, h := range b.entry {
		if h.name != h.value && r.f.BlockOf(h.name) == id {
			added = append(added, h)
		}
	}
	if b.joined = b.Phis; len(added) == 0 {
		return
	}
	b.joined = r.valueLists.take(len(b.Phis) + len(added))[:0]
	b.joined = append(b.joined, b.Phis...)
	for _, h := range added {
		b.joined = append(b.joined, h.name)
	}
	edges := r.incoming(b)
	for i := range edges {
		e := &edges[i]
		e.sources = append(r.heldLists.take(len(b.joined))[:0], e.sources...)
		for _, h := range added {
			e.sources = append(e.sources, held{value: h.value, name: r.source(h.name, i, e)})
		}
	}
}

// source returns the register in which e, which is edge i into its block, finds a new name, or 0 for memory.
func (r *repairer) source(name mir.Value, i int, e *edge) mir.Value {
	if r.values[name].is(onEdge) {
		// No phi takes this reload, so it is on the only way into a loop, which keeps it.
		if e.back {
			return name
		}
		return 0
	}
	arg := r.f.Resolve(r.f.Args(name)[i])
	if r.values[arg].is(onEdge) && r.f.BlockOf(arg) == e.to {
		return 0
	}
	return arg
}

func (r *repairer) Preds(b mir.Block) []mir.Block {
	if i := int(b) - len(r.blocks); i >= 0 {
		return r.origins[i : i+1]
	}
	return r.preds[r.blocks[b].firstEdge:][:len(r.blocks[b].Preds)]
}

func (r *repairer) NewPhi(b mir.Block, x ssa.Var) mir.Value {
	phi := r.newName(b, mir.Phi, mir.Value(x))
	r.values[phi].flags = isPhi
	return phi
}

func (r *repairer) SetPhiArgs(phi mir.Value, args []mir.Value) { r.f.SetArgs(phi, args) }
func (r *repairer) Replace(phi, with mir.Value)                { r.f.Replace(phi, with) }
func (r *repairer) Resolve(name mir.Value) mir.Value           { return r.f.Resolve(name) }

func (r *repairer) Undefined(ssa.Var) mir.Value {
	panic("regalloc: a block inherits a register that nothing has filled")
}
