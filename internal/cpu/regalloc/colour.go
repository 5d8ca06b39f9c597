// Colouring. The blocks are walked in order, so a name gets its register before any
// use, and the spiller has seen to it that one is free. All that is left to choose
// is which, so that few moves remain.

package regalloc

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/cpu/mir"
)

// colours has bit i set for register i of a class's Free.
type colours uint64

func (c colours) first() colours { return c & -c }

// bit returns the register of v, or the empty set.
func (v *value) bit() colours { return colours(1) << v.colour >> 1 }

// maxHops bounds how many phis are looked through for a register to aim at.
const maxHops = 8

type colourer struct {
	*allocator
	free [mir.NumClasses]colours
	loop *loop
	// awaited has the registers that phis of joins still to come hope for.
	awaited [mir.NumClasses]colours
	// due says, for each register of the loop's phis, where its next value is defined.
	due   [mir.NumClasses][maxRegisters]int32
	insts []mir.Value
}

func (a *allocator) colour() {
	a.findHints()
	c := colourer{allocator: a}
	for _, id := range a.f.Order {
		b := &a.blocks[id]
		c.insts = c.insts[:0]
		c.enter(id)
		for _, v := range b.Insts {
			c.step(v)
		}
		if len(c.insts) != len(b.Insts) {
			b.Insts = a.valueLists.clone(c.insts)
		}
		c.leave(b)
	}
}

// findHints points each source of a phi at the phi, unless the edge runs less often
// than the source's definition. Back edges come first.
func (a *allocator) findHints() {
	var work []mir.Value
	for _, back := range [...]bool{true, false} {
		for i := range a.edges {
			e := &a.edges[i]
			if e.back != back {
				continue
			}
			for column, source := range e.sources {
				phi := a.blocks[e.to].joined[column]
				if source.name != 0 && source.name != phi && a.values[phi].is(needed) && e.frequency >= a.frequencyOf(source.name) {
					work = a.hint(append(work, source.name), phi)
				}
			}
		}
	}
}

// hint points the names in work at phi, and with them the dying arguments whose registers they would take over.
func (a *allocator) hint(work []mir.Value, phi mir.Value) []mir.Value {
	for len(work) > 0 {
		id := work[len(work)-1]
		work = work[:len(work)-1]
		v := &a.values[id]
		if v.hint != 0 {
			continue
		}
		v.hint = phi
		reused := a.f.Info(id).Reuse & v.kills
		for i, arg := range a.f.Args(id) {
			if from := &a.values[arg]; reused.Has(i) && from.class == v.class && !from.is(isPhi) {
				work = append(work, arg)
			}
		}
	}
	return work
}

// goal returns the register among choices that the nearest phi down the chain of hints has or hopes for.
func (c *colourer) goal(v *value, choices colours) colours {
	for hops := 0; v.hint != 0 && hops < maxHops; hops++ {
		phi := v.hint
		v = &c.values[phi]
		if v.bit()&choices != 0 || c.places[phi].Where == InReg {
			return v.bit() & choices
		}
	}
	return 0
}

// harmless picks the one of choices that is least likely to be in a phi's way.
func (c *colourer) harmless(class mir.Class, choices colours, now int32) colours {
	if rest := choices &^ (c.loop.around[class] | c.awaited[class]); rest != 0 {
		return rest.first()
	}
	if rest := choices &^ c.loop.carried[class]; rest != 0 {
		return rest.first()
	}
	var best colours
	var latest uint32
	for ; choices != 0; choices &= choices - 1 {
		// A time that has passed wraps around to the latest.
		if wait := uint32(c.due[class][bits.TrailingZeros64(uint64(choices))] - now); wait >= latest {
			best, latest = choices.first(), wait
		}
	}
	return best
}

func (c *colourer) assign(id mir.Value, register colours) {
	v, index := &c.values[id], bits.TrailingZeros64(uint64(register))
	v.colour = uint8(index + 1)
	c.free[v.class] &^= register
	c.places[id] = Place{Where: InReg, Reg: c.registers[v.class].Free[index]}
}

// enter colours the phis of a block, and adds the stores at its start.
func (c *colourer) enter(id mir.Block) {
	b := &c.blocks[id]
	for _, class := range c.classes {
		c.free[class] = 1<<len(c.registers[class].Free) - 1
	}
	for _, h := range b.entry {
		if v := &c.values[h.name]; c.places[h.name].Where == InReg {
			c.free[v.class] &^= v.bit()
		}
	}
	l := &c.loops[b.loop]
	if l.header == id {
		c.switchTo(&c.loops[l.parent])
	} else {
		c.switchTo(l)
	}
	if len(b.joined) > 0 {
		c.colourPhis(b)
	}
	if l.header == id {
		c.reserve(l)
		c.switchTo(l)
	}
	for _, phi := range b.Phis {
		if v := &c.values[phi]; v.is(storedAtDef) && !v.is(slotPhi) {
			c.insts = append(c.insts, v.slot)
		}
	}
	for s := range c.storesIn(b.stores) {
		c.insts = append(c.insts, c.newMove(id, c.places[c.values[s.value].slot], s.name))
	}
	for _, h := range b.entry {
		if v := &c.values[h.name]; h.idle && c.places[h.name].Where == InReg {
			c.free[v.class] |= v.bit()
		}
	}
}

// colourPhis gives each phi the register of a source on a hot edge if it can, and best of all one that is also its goal.
func (c *colourer) colourPhis(b *block) {
	hottest, edges := c.hottest(b), c.incoming(b)
	const sourceAndGoal, anySource, anyRegister = 0, 1, 2
	for _, round := range [...]int{sourceAndGoal, anySource, anyRegister} {
		for column, phi := range b.joined {
			v := &c.values[phi]
			if !v.is(needed) || c.places[phi].Where != Home {
				continue
			}
			c.awaited[v.class] &^= v.bit()
			var choices colours
			for i := range edges {
				if name := edges[i].sources[column].name; !edges[i].back && edges[i].frequency == hottest && c.places[name].Where == InReg {
					choices |= c.values[name].bit() & c.free[v.class]
				}
			}
			if round == anyRegister {
				choices = c.free[v.class]
			}
			register := c.goal(v, choices)
			if register == 0 && round != sourceAndGoal {
				register = c.harmless(v.class, choices, b.start)
			}
			if register != 0 {
				c.assign(phi, register)
			}
		}
	}
}

// reserve notes the registers of a loop's phis.
func (c *colourer) reserve(l *loop) {
	l.around = c.loops[l.parent].around
	for _, phi := range c.blocks[l.header].joined {
		if v := &c.values[phi]; c.places[phi].Where == InReg {
			l.carried[v.class] |= v.bit()
			l.around[v.class] |= v.bit()
		}
	}
}

func (c *colourer) switchTo(l *loop) {
	if l == c.loop {
		return
	}
	if c.loop = l; l.header == 0 {
		return
	}
	header := &c.blocks[l.header]
	edges := c.incoming(header)
	last := len(edges) - 1
	for !edges[last].back {
		last--
	}
	for column, phi := range header.joined {
		if v := &c.values[phi]; c.places[phi].Where == InReg {
			due := int32(math.MaxInt32)
			if source := &c.values[edges[last].sources[column].name]; source.def != 0 {
				due = source.def
			}
			c.due[v.class][v.colour-1] = due
		}
	}
}

// step colours the result of an instruction, and adds its store.
func (c *colourer) step(id mir.Value) {
	v, info := &c.values[id], c.f.Info(id)
	choices := c.free[v.class]
	var reusable colours
	if v.kills != 0 {
		for i, arg := range c.f.Args(id) {
			if from := &c.values[arg]; v.kills.Has(i) {
				c.free[from.class] |= from.bit()
			}
		}
		if info.Reuse != 0 {
			for i, arg := range c.f.Args(id) {
				if from := &c.values[arg]; info.Reuse.Has(i) && from.class == v.class {
					reusable |= from.bit() & c.free[v.class] &^ choices
				}
			}
		}
	}
	c.insts = append(c.insts, id)
	if v.class == mir.NoResult {
		return
	}
	all := c.free[v.class]
	switch {
	case info.Early:
		all = choices
	case reusable != 0:
		choices = reusable
	case info.Reuse == 0 || choices == 0:
		// Otherwise the target copies an argument to the result first, and another argument would be in the way.
		choices = all
	}
	register := c.goal(v, all)
	if register == 0 {
		register = c.harmless(v.class, choices, v.def)
	}
	c.assign(id, register)
	if v.is(storedAtDef) {
		c.insts = append(c.insts, v.slot)
	}
	if v.is(unread) {
		c.free[v.class] |= register
	}
}

// leave lets the phis ahead hope for the registers in which the first hot edge brings their values.
func (c *colourer) leave(b *block) {
	for _, index := range c.outgoing(b) {
		e := &c.edges[index]
		to := &c.blocks[e.to]
		if e.back || e.cold && !to.Cold {
			continue
		}
		for column, source := range e.sources {
			if phi := &c.values[to.joined[column]]; phi.colour == 0 && phi.is(needed) && c.places[source.name].Where == InReg {
				phi.colour = c.values[source.name].colour
				c.awaited[phi.class] |= phi.bit()
			}
		}
	}
}
