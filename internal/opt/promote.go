// Promote turns local variables into values, with the SSA builder. An access to a
// part of a promoted local becomes an extract or an insert. Promoting a local that
// held a pointer or an index can free another, so it goes in rounds, and splits
// what has become splittable between them.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

// promoteMaxRounds bounds the rounds that free no pointer. The others are as many
// as pointers to pointers nest in a type.
const promoteMaxRounds = 4

func promote(u *unit) change {
	s := localSurvey{unit: u, handles: handleSearch(u.Module)}
	for rounds := 0; rounds < promoteMaxRounds && s.survey(); {
		if s.hasPlan(localSplits) {
			splitOnce(&s)
			continue
		}
		if !s.hasPlan(localPromotes) && !s.hasPlan(localGoes) {
			// A dead phi or struct of pointers may be all that keeps a local in memory.
			if !s.freed {
				break
			}
			s.Sweep()
			deadCode(u)
			s.freed = false
			continue
		}
		if slices.ContainsFunc(s.locals, func(l localUses) bool { return l.plan != localStays && s.handles.in(l.typ) }) {
			s.freed = true
		} else {
			rounds++
		}
		promoteOnce(&s)
	}
	if u.Target == TargetSPIRV && len(s.locals) > 0 {
		promoteDropResets(&s)
	}
	return s.finish()
}

// promoteDropResets removes the stores by which inlining says that a local is
// undefined again. In memory, its old content serves as well.
func promoteDropResets(s *localSurvey) {
	for v := range ir.Value(s.NumValues()) {
		if s.Op(v) == ir.OpStore && s.Op(s.Arg(v, 0)) == ir.OpLocal && isUndefValue(s.Func, s.Arg(v, 1)) && s.Effects(v)&ir.Volatile == 0 {
			s.Remove(v)
			s.changed = true
		}
	}
}

// promoter makes local i the variable i of the builder.
type promoter struct {
	*localSurvey
	builder *ssa.Builder[ir.Value]
	last    []promoteWrite // by local
	debug   []ir.Inst      // by local: its DebugValue, or the zero Inst
	filled  []uint32       // by block: how many of its predecessors are done
	path    []uint32
}

// promoteWrite is the latest store to a local.
type promoteWrite struct {
	block ir.Block
	value ir.Value
}

func promoteOnce(s *localSurvey) {
	host := &ir.Host{Func: s.Func, Undef: s.Target == TargetSPIRV}
	p := promoter{localSurvey: s, builder: ssa.NewBuilder(host), last: make([]promoteWrite, len(s.locals)),
		debug: make([]ir.Inst, len(s.locals)), filled: make([]uint32, s.NumBlocks())}
	for i := range s.locals {
		l := &s.locals[i]
		x := host.NewVarLike(p.phiFor(l))
		if l.plan != localPromotes {
			continue
		}
		p.debug[i] = p.debugValueFor(l)
		if len(s.Args(l.value)) > 0 {
			p.builder.Write(x, p.birthplace(l), s.Arg(l.value, 0))
		} else if b := p.birthplace(l); b != ir.Entry {
			p.builder.Write(x, b, host.Undefined(x))
		}
	}
	p.builder.Seal(ir.Entry)
	s.rewrite(func(l *localUses) bool { return l.plan != localStays }, p.visit, p.fill)
	p.builder.Finish()
}

func (p *promoter) phiFor(l *localUses) ir.Inst {
	in := p.Inst(l.value)
	in.Type = l.typ
	// In SPIR-V a name takes about as many words as the phi that bears it.
	if p.Size || len(p.Module.Note(in.Note).Decorations) > 0 {
		in.Note = 0
	}
	return in
}

// debugValueFor returns the instruction that tells a debugger the new value of l.
func (p *promoter) debugValueFor(l *localUses) ir.Inst {
	if l.declare == 0 || p.Target == TargetCPU || p.handles.in(l.typ) {
		return ir.Inst{}
	}
	in := p.Inst(l.declare)
	foreign := *p.Module.Foreign(in.Imm)
	foreign.Number = uint32(spv.DebugValue)
	in.Imm = p.Module.AddForeign(foreign)
	return in
}

// birthplace returns a block where l still has its first value, and which
// dominates its accesses. A read that no store reaches searches only back to
// there, which keeps many locals in a long function linear.
func (p *promoter) birthplace(l *localUses) ir.Block {
	const smallSearch = 1 << 12
	if len(p.locals)*p.NumBlocks() < smallSearch {
		return ir.Entry
	}
	loops := p.Loops()
	loop := loops.Of(l.home)
	if loop == 0 {
		return l.home
	}
	for loops.Parent(loop) != 0 {
		loop = loops.Parent(loop)
	}
	return p.Dominators().Idom(loops.Header(loop))
}

func (p *promoter) fill(b ir.Block) {
	for _, next := range p.Succs(b) {
		if p.filled[next]++; int(p.filled[next]) == len(p.Preds(next)) {
			p.builder.Seal(next)
		}
	}
}

func (p *promoter) visit(b *ir.Builder, v ir.Value) {
	op := p.Op(v)
	if op != ir.OpLoad && op != ir.OpStore {
		return
	}
	pointer := p.Arg(v, 0)
	l := p.of(pointer)
	if l == nil || l.plan == localStays {
		return
	}
	b.With = p.Flags(l.value) & ir.Relaxed
	switch {
	case op == ir.OpLoad:
		replaceKeepingNonUniform(p.Func, v, p.load(b, l, pointer))
	case l.plan == localPromotes:
		p.store(b, l, pointer, p.Arg(v, 1))
	}
	p.Remove(v)
}

// pathOf returns the constant indices of a pointer, and the dynamic index into a vector that may end them.
func (p *promoter) pathOf(pointer ir.Value) (path []uint32, dynamic ir.Value) {
	p.path = p.path[:0]
	t := p.of(pointer).typ
	for _, index := range p.indices(pointer) {
		// An index that was loaded in this round may have become a constant that the survey did not see.
		i, constant := p.ScalarBits(index)
		if !constant || p.Module.Kind(t) == ir.KindVector && i >= uint64(p.Module.Lanes(t)) {
			return p.path, index
		}
		p.path, t = append(p.path, uint32(i)), p.Module.Part(t, uint32(i))
	}
	return p.path, 0
}

func (p *promoter) read(l *localUses, b ir.Block) ir.Value {
	x := p.root[l.value] - 1
	last := p.last[x]
	if last.block == b || last.block != 0 && l.wholeStores+l.partStores == 1 && p.Dominators().Dominates(last.block, b) {
		return p.Resolve(last.value)
	}
	return p.builder.Read(ssa.Var(x), b)
}

func (p *promoter) load(b *ir.Builder, l *localUses, pointer ir.Value) ir.Value {
	path, dynamic := p.pathOf(pointer)
	value := extractPart(b, p.read(l, b.At), path...)
	if dynamic != 0 {
		value = b.Emit(ir.OpExtractDynamic, p.Module.Elem(p.Type(value)), value, dynamic)
	}
	return value
}

func (p *promoter) store(b *ir.Builder, l *localUses, pointer, value ir.Value) {
	path, dynamic := p.pathOf(pointer)
	if dynamic != 0 {
		vector := extractPart(b, p.read(l, b.At), path...)
		value = b.Emit(ir.OpInsertDynamic, p.Type(vector), vector, value, dynamic)
	}
	if len(path) > 0 {
		value = b.EmitImm(ir.OpInsert, l.typ, p.Module.AddPath(path...), p.read(l, b.At), value)
	}
	x := p.root[l.value] - 1
	p.last[x] = promoteWrite{b.At, value}
	p.builder.Write(ssa.Var(x), b.At, value)
	if p.debug[x].Op != ir.OpNone && !isUndefValue(p.Func, value) {
		p.Append(b.At, p.New(p.debug[x], value))
	}
}
