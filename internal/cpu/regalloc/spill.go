// The spiller's walk through a block. It decides which values are in registers at
// each instruction, adds the reloads, and marks where each register is given up.

package regalloc

import (
	"fmt"

	"github.com/weft/weft/internal/cpu/mir"
)

// soon is how near the next use must be for a flexible argument to be worth a spare register.
const soon = 16

// resident is a value that is in a register.
type resident struct {
	value  mir.Value
	name   mir.Value // its last reload in this block, or else the value
	next   moment
	reader mir.Value // the last instruction of this block that read it
	arg    uint8     // as which argument
	entry  uint8     // 1 + its index in the block's entry, if it has been here since then
	clean  bool
}

type spiller struct {
	*allocator
	id        mir.Block
	block     *block
	residents [mir.NumClasses][]resident
	// upcoming is a stack that has, for each instruction still to come, the next
	// use after it of each argument and then of the result.
	upcoming []moment
	insts    []mir.Value
	stuck    mir.Value // an instruction that needs too many registers

	// hoisted are the floating values that the leaf loop at hand keeps in registers.
	hoisted []mir.Value
	leaf    *loop

	candidates []candidate
	ranking    []rank
	chosen     []mir.Value
}

func (a *allocator) spill() error {
	s := spiller{allocator: a, leaf: &loop{}}
	for _, class := range a.classes {
		s.residents[class] = make([]resident, 0, len(a.registers[class].Free)+maxArgs)
	}
	for _, id := range a.f.Order {
		s.id, s.block = id, &a.blocks[id]
		if a.isHeader(id) {
			s.chooseForLoop()
			s.lookAhead()
		} else {
			s.lookAhead()
			s.chooseForJoin()
		}
		s.enter()
		s.insts = s.insts[:0]
		for i := range len(s.block.Insts) + 1 {
			s.step(s.block.instAt(i))
		}
		if s.stuck != 0 {
			return fmt.Errorf("too few registers for %s in b%d", a.f.Describe(s.stuck), id)
		}
		if insts := s.insts[:len(s.insts)-1]; len(insts) != len(s.block.Insts) {
			s.block.Insts = a.valueLists.clone(insts)
		}
		s.leave()
	}
	return nil
}

// lookAhead fills upcoming, and leaves each value with its first use from the start of the block.
func (s *spiller) lookAhead() {
	b := s.block
	s.liveOut(b, true)
	for _, id := range s.touched {
		s.values[id].end = b.end
	}
	if s.leaf.contains(b) {
		for _, id := range s.hoisted {
			s.noteUse(id, momentAt(s.leaf.end+(s.leaf.end-s.leaf.start)/2, false))
		}
	}
	upcoming := s.upcoming[:0]
	for i := len(b.Insts); i >= 0; i-- {
		id := b.instAt(i)
		result, args, flexible := &s.values[id], s.f.Args(id), s.f.Info(id).Flexible
		upcoming = append(upcoming, s.nextUse(result))
		for _, arg := range args {
			upcoming = append(upcoming, s.nextUse(&s.values[arg]))
		}
		for j, arg := range args {
			if v := &s.values[arg]; !v.staysHome(flexible.Has(j)) {
				v.next, v.stamp = min(s.nextUse(v), momentAt(result.def, flexible.Has(j))), s.epoch
				v.end = max(v.end, result.def)
			}
		}
	}
	s.upcoming = upcoming
}

// step brings the arguments of an instruction to where it can read them, and finds room for its result.
func (s *spiller) step(id mir.Value) {
	info, class, now := s.f.Info(id), s.values[id].class, s.values[id].def
	var buffer [maxArgs]mir.Value
	args := buffer[:len(s.f.Args(id))]
	top := len(s.upcoming) - len(args)
	next, resultNext := s.upcoming[top:], s.upcoming[top-1]
	s.upcoming = s.upcoming[:top-1]
	if info.Early && len(args) >= len(s.registers[class].Free) {
		s.relieve(id)
	}
	var missing mir.ArgSet
	for i, arg := range s.f.Args(id) {
		args[i] = arg
		switch v := &s.values[arg]; {
		case v.staysHome(info.Flexible.Has(i)):
		case v.seat != 0:
			s.read(v, id, i, next[i])
		default:
			missing |= 1 << i
		}
	}
	if missing != 0 {
		s.fetch(id, args, next, missing)
	}
	if info.Early && class != mir.NoResult {
		s.makeRoom(class, now, id)
	}
	for i, arg := range args {
		if next[i] == never {
			s.die(arg, now)
		}
	}
	if isBarrier(s.f.Op(id)) {
		s.evictAll()
	}
	s.insts = append(s.insts, id)
	if class != mir.NoResult {
		s.makeRoom(class, now, 0)
		if resultNext == never {
			s.values[id].flags |= unread
		} else {
			s.admit(resident{value: id, name: id, next: resultNext})
		}
	}
}

// read makes the register of v argument i of an instruction.
func (s *spiller) read(v *value, id mir.Value, i int, next moment) {
	r := &s.residents[v.class][v.seat-1]
	r.reader, r.arg, r.next = id, uint8(i), next
	s.f.Args(id)[i] = r.name
	if r.entry != 0 {
		s.block.entry[r.entry-1].read = true
		s.values[id].inherited |= 1 << i
	}
}

// fetch reloads the missing arguments that need it, and has the others read from memory.
func (s *spiller) fetch(id mir.Value, args []mir.Value, next []moment, missing mir.ArgSet) {
	now, stay := s.values[id].def, s.mayStay(id, args, next, missing)
	for _, group := range [...]mir.ArgSet{missing &^ stay, stay} {
		for i, arg := range args {
			if !group.Has(i) {
				continue
			}
			if class := s.values[arg].class; s.values[arg].seat == 0 {
				spare := len(s.registers[class].Free) - len(s.residents[class])
				memory := s.memoryOf(arg)
				if stay.Has(i) && (spare <= 2 || next[i].position()-now > soon) {
					s.f.Args(id)[i] = memory
					continue
				}
				s.makeRoom(class, now, id)
				reload := s.newName(s.id, mir.Move, arg, memory)
				s.values[arg].flags |= reloaded
				s.insts = append(s.insts, reload)
				s.admit(resident{value: arg, name: reload, clean: true})
			}
			s.read(&s.values[arg], id, i, next[i])
		}
	}
}

// mayStay picks the missing arguments that can do without a register. Of the vectors and masks, that is the one used again last.
func (s *spiller) mayStay(id mir.Value, args []mir.Value, next []moment, missing mir.ArgSet) mir.ArgSet {
	var stay mir.ArgSet
	vector := -1
	flexible := missing & s.f.Info(id).Flexible
	for i, arg := range args {
		switch {
		case !flexible.Has(i):
		case s.values[arg].class == mir.Scalar:
			stay |= 1 << i
		case positionsOf(arg, args) == 1<<i && (vector < 0 || next[i] >= next[vector]):
			vector = i
		}
	}
	if vector >= 0 {
		stay |= 1 << vector
	}
	return stay
}

func positionsOf(v mir.Value, args []mir.Value) mir.ArgSet {
	var set mir.ArgSet
	for i, arg := range args {
		if arg == v {
			set |= 1 << i
		}
	}
	return set
}

// relieve evicts a flexible argument if the arguments would leave no register for an early result.
func (s *spiller) relieve(id mir.Value) {
	args, flexible, class := s.f.Args(id), s.f.Info(id).Flexible, s.values[id].class
	var victim mir.Value
	count := 0
	for i, arg := range args {
		v, positions := &s.values[arg], positionsOf(arg, args)
		if v.class != class || v.staysHome(positions&^flexible == 0) || positions>>i != 1 {
			continue
		}
		count++
		if positions == 1<<i && flexible.Has(i) && (victim == 0 || v.seat == 0) {
			victim = arg
		}
	}
	if count >= len(s.registers[class].Free) && s.values[victim].seat != 0 {
		s.evict(victim)
	}
}

func (s *spiller) admit(r resident) {
	v := &s.values[r.value]
	s.residents[v.class] = append(s.residents[v.class], r)
	v.seat = uint8(len(s.residents[v.class]))
}

func (s *spiller) die(id mir.Value, now int32) {
	v := &s.values[id]
	if v.seat != 0 {
		s.release(v)
	}
	if v.flags&(meetsPhi|floating) == meetsPhi {
		s.deaths = append(s.deaths, death{id, now})
	}
}

// release takes v out of its register, which has been free since its last reader.
func (s *spiller) release(v *value) {
	list := s.residents[v.class]
	r := &list[v.seat-1]
	switch {
	case r.reader != 0:
		s.values[r.reader].kills |= 1 << r.arg
	case r.entry != 0:
		s.block.entry[r.entry-1].idle = true
	default:
		s.values[r.name].flags |= unread
	}
	*r = list[len(list)-1]
	s.values[r.value].seat = v.seat
	s.residents[v.class], v.seat = list[:len(list)-1], 0
}

// makeRoom frees a register if none is free. It spares the arguments of the instruction keep, if there is one.
func (s *spiller) makeRoom(class mir.Class, now int32, keep mir.Value) {
	if len(s.residents[class]) >= len(s.registers[class].Free) {
		s.evictBest(class, now, keep)
	}
}

// bargain scales the distance to a value's next use by how little its eviction
// costs. The indices are whether it needs no store, and whether it needs no reload.
var bargain = [2][2]int64{{2, 3}, {4, 8}}

func (s *spiller) evictBest(class mir.Class, now int32, keep mir.Value) {
	loopStart := s.loops[s.block.loop].start
	var victim mir.Value
	best := int64(-1)
	for i := range s.residents[class] {
		r := &s.residents[class][i]
		if r.reader == keep && keep != 0 {
			continue
		}
		scale := &bargain[1]
		if !r.clean {
			if v := &s.values[r.value]; !v.is(storedAtDef) && v.def >= loopStart {
				scale = &bargain[0]
			}
		}
		if score := int64(r.next.position()-now) * scale[r.next&1]; score > best {
			victim, best = r.value, score
		}
	}
	if victim == 0 {
		s.stuck = keep
		return
	}
	s.evict(victim)
}

func (s *spiller) evict(id mir.Value) {
	v := &s.values[id]
	r := s.residents[v.class][v.seat-1]
	s.release(v)
	if !r.clean {
		s.storeInBlock(held{value: id, name: r.name}, s.block)
	}
}

func (s *spiller) evictAll() {
	for _, class := range s.classes {
		for len(s.residents[class]) > 0 {
			s.evict(s.residents[class][0].value)
		}
	}
}
