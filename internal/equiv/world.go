package equiv

// The memory of one run. An invocation sees its own writes at once, and those of
// others only after a barrier. So made-up indices cause no races, and nothing
// depends on the order in which invocations run, which changes when an unused
// derivative or subgroup operation goes.

import (
	"fmt"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// maxInvocations is a quad, which is enough to diverge.
const maxInvocations = 4

// location is a leaf of a variable.
type location struct {
	*variable
	offset uint64
}

// key tells locations apart: offsets have 36 bits.
func (l location) key() uint64 { return uint64(l.number)<<40 | l.offset }

func (l location) String() string {
	if interp.HasExplicitLayout(l.storage) {
		return fmt.Sprintf("byte %d of %s", l.offset, l.name)
	}
	return fmt.Sprintf("scalar %d of %s", l.offset, l.name)
}

// write is a location that an invocation has stored to.
type write struct {
	location
	value    ir.Leaf
	original ir.Leaf // before the first store since the last barrier
	seen     ir.Leaf // when an effect last saw it
	dirty    bool    // stored to since then
}

// view is what one invocation has done to one realm.
type view struct {
	writes []write
	index  map[uint64]int // into writes
	dirty  []int
	era    uint64 // how often something else has overwritten the whole realm
}

// actor is an invocation.
type actor struct {
	views   [numRealms]view
	effects []effect // in the first module's run
	done    int      // how many effects it has had
	changes uint64   // how many of those may have changed an image or the like
	killed  bool
}

// world is one run of one module. It is an [interp.World].
type world struct {
	*side
	inputs
	actors    []actor
	published map[uint64]ir.Leaf
	where     interp.Whereabouts
	leaves    []ir.Leaf

	record     *world // the first module's run, if this is the second's
	doubt      error  // where the run first depended on something undefined
	difference string // the first one from the record
}

func newWorld(s *side, in inputs, invocations int, record *world) *world {
	w := &world{side: s, inputs: in, actors: make([]actor, invocations), record: record}
	w.where.Size = [3]uint32{launch.SubgroupSize, 1, 1}
	if s.size[0] != 0 {
		w.where.Size = s.size
	}
	// Half the trials are at the origin, which passes the usual tests against a size.
	elsewhere := uint32(in.seed % 2)
	for axis := range w.where.Group {
		random := mix(in.seed, uint64(axis))
		w.where.Group[axis] = elsewhere * uint32(random%2)
		w.where.Groups[axis] = w.where.Group[axis] + 1 + uint32(random>>8%3)
	}
	subgroups := max(1, w.where.Size[0]*w.where.Size[1]*w.where.Size[2]/launch.SubgroupSize)
	w.where.Index = elsewhere * (uint32(in.seed>>32) % subgroups) * launch.SubgroupSize
	return w
}

func (w *world) run(budget int) (steps int, err error) {
	for _, g := range w.probe.Globals() {
		if info := w.module.Global(g); info.Init != 0 && w.variables[g].realm == outputs {
			w.initialize(g, info.Init)
		}
	}
	if steps, err = w.probe.Run(w, len(w.actors), budget); err == nil {
		for i := range w.actors {
			w.finish(i)
		}
	}
	return steps, err
}

// maxInitialLeaves bounds the initializers that are spelled out.
const maxInitialLeaves = 1 << 16

func (w *world) initialize(g ir.Global, value ir.Const) {
	if info := w.module.Const(value); !info.IsPlain() || info.Kind == ir.ConstUndef || w.module.Leaves(info.Type) > maxInitialLeaves {
		return
	}
	for offset, l := range w.module.AppendLeaves(nil, value) {
		for i := range w.actors {
			w.Store(interp.Place{Global: g, Type: l.Type, Offset: uint64(offset), Invocation: i}, l)
		}
	}
}

func (w *world) locate(at interp.Place) location { return location{w.variables[at.Global], at.Offset} }

func (w *world) Load(at interp.Place) ir.Leaf {
	w.noteVolatile(at)
	return w.read(at.Invocation, w.locate(at), at.Type)
}

func (w *world) read(invocation int, at location, t ir.Type) ir.Leaf {
	v := &w.actors[invocation].views[at.realm]
	if i, written := v.index[at.key()]; written {
		return retype(v.writes[i].value, t)
	}
	if l, written := w.published[at.key()]; written {
		return retype(l, t)
	}
	if at.zeroed {
		return ir.Leaf{Type: t}
	}
	if at.isBuiltIn && t.IsInt() {
		where := w.where
		where.Index += uint32(invocation)
		if components, known := where.BuiltIn(at.builtIn); known {
			return ir.Leaf{Type: t, Word: uint64(components[at.offset%4]) & t.Mask()}
		}
	}
	identity := mix(at.identity+v.era, at.offset)
	if !at.common {
		identity = mix(identity, uint64(invocation))
	}
	// Shared memory is not undefined: the invocations that do not run may have written it.
	l := w.leaf(w.module, t, identity)
	l.Undefined = at.realm == outputs
	return l
}

// retype reads a leaf as another type, as variables that share a binding do.
func retype(l ir.Leaf, t ir.Type) ir.Leaf {
	switch {
	case l.Type == t:
	case t.IsScalar():
		l.Undefined, l.Word = l.Undefined || isNaN(l), l.Word&t.Mask()
	case l.Type.IsScalar():
		return interp.Address(t, l.Word)
	}
	l.Type = t
	return l
}

func (w *world) Store(at interp.Place, l ir.Leaf) {
	w.noteVolatile(at, l)
	to := w.locate(at)
	v := &w.actors[at.Invocation].views[to.realm]
	i, written := v.index[to.key()]
	if !written {
		old := w.read(at.Invocation, to, at.Type)
		if v.index == nil {
			v.index = map[uint64]int{}
		}
		i, v.writes = len(v.writes), append(v.writes, write{location: to, original: old, seen: old})
		v.index[to.key()] = i
	}
	if v.writes[i].value = l; !v.writes[i].dirty {
		v.writes[i].dirty, v.dirty = true, append(v.dirty, i)
	}
}

func (w *world) Update(at interp.Place, change func(ir.Leaf) ir.Leaf) ir.Leaf {
	old := w.Load(at)
	if change != nil {
		w.Store(at, change(old))
	}
	return old
}

// Bytes makes up a size. Nothing holds accesses to it, as no pass can know it.
func (w *world) Bytes(at interp.Place) uint64 {
	return mix(w.seed, w.locate(at).identity+at.Offset) % (64 * w.span)
}

// Publish follows the effect of a barrier, which has seen the realms that it shares out.
func (w *world) Publish(invocation int) {
	if w.published == nil {
		w.published = map[uint64]ir.Leaf{}
	}
	for r := range outputs + 1 {
		v := &w.actors[invocation].views[r]
		if len(v.writes) == 0 || !v.writes[0].common {
			continue
		}
		for _, stored := range v.writes {
			if stored.value != stored.original { // a store of what is there already may be dropped
				w.published[stored.key()] = stored.value
			}
		}
		v.forget()
	}
}

func (v *view) forget() {
	v.writes, v.dirty = v.writes[:0], v.dirty[:0]
	clear(v.index)
}

func (w *world) Doubt(f *ir.Func, v ir.Value) {
	if w.doubt == nil {
		w.doubt = f.Errorf(v, "what happens depends on an undefined value")
	}
}
