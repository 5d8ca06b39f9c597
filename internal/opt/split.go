// Split replaces a local struct, array or matrix by one local for each part that
// is used, and again for the parts of those. Promotion then needs no phi of a
// whole array, and a dynamically indexed member keeps only itself in memory.
// The survey in locals.go says where splitting pays.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func split(u *unit) change {
	isAggregate := func(v ir.Value) bool {
		if u.Op(v) != ir.OpLocal {
			return false
		}
		t := u.Module.Elem(u.Type(v))
		return u.Module.IsComposite(t) && u.Module.Kind(t) != ir.KindVector
	}
	s := localSurvey{unit: u, handles: handleSearch(u.Module)}
	for slices.ContainsFunc(u.Block(ir.Entry).Insts, isAggregate) && s.survey() && s.hasPlan(localSplits) {
		splitOnce(&s)
	}
	return s.finish()
}

// splitter splits each chosen local into its direct parts.
type splitter struct {
	*localSurvey
	first []int      // by local: where its parts begin in made
	made  []ir.Value // the new locals
}

func splitOnce(s *localSurvey) {
	p := splitter{localSurvey: s, first: make([]int, len(s.locals))}
	for i := range s.locals {
		if l := &s.locals[i]; l.plan == localSplits {
			p.first[i] = len(p.made)
			p.makeParts(l)
		}
	}
	s.rewrite(func(l *localUses) bool { return l.plan == localSplits }, p.visit, func(ir.Block) {})
	declareLocals(s.Func, p.made)
}

func (p *splitter) makeParts(l *localUses) {
	m, whole := p.Module, p.Inst(l.value)
	if l.wholeLoads > 0 {
		n, _ := m.NumParts(l.typ)
		l.parts = l.parts[:0]
		for i := range uint32(n) {
			l.parts = append(l.parts, i)
		}
	}
	for _, i := range l.parts {
		p.made = append(p.made, p.New(ir.Inst{Op: ir.OpLocal, Flags: whole.Flags, Source: whole.Source,
			Type: m.Pointer(spv.StorageClassFunction, m.Part(l.typ, i))}))
	}
}

// chosen returns the local that pointer leads into, if that is being split.
func (p *splitter) chosen(pointer ir.Value) *localUses {
	if l := p.of(pointer); l != nil && l.plan == localSplits {
		return l
	}
	return nil
}

// partsOf returns the new locals, in the order of l.parts.
func (p *splitter) partsOf(l *localUses) []ir.Value {
	return p.made[p.first[p.root[l.value]-1]:][:len(l.parts)]
}

func (p *splitter) visit(b *ir.Builder, v ir.Value) {
	switch p.Op(v) {
	case ir.OpLocal:
		if l := p.chosen(v); l != nil && len(p.Args(v)) > 0 {
			p.initialize(b, l, p.Arg(v, 0))
		}
	case ir.OpAccess:
		if l := p.chosen(v); l != nil {
			p.access(l, v)
		}
	case ir.OpLoad:
		if l := p.chosen(p.Arg(v, 0)); l != nil {
			var parts []ir.Value
			for _, part := range p.partsOf(l) {
				parts = append(parts, b.Load(part))
			}
			replaceKeepingNonUniform(p.Func, v, b.Emit(ir.OpConstruct, l.typ, parts...))
		}
	case ir.OpStore:
		if l := p.chosen(p.Arg(v, 0)); l != nil {
			for i, part := range p.partsOf(l) {
				b.Store(part, extractPart(b, p.Arg(v, 1), l.parts[i]))
			}
			p.Remove(v)
		}
	}
}

func (p *splitter) initialize(b *ir.Builder, l *localUses, value ir.Value) {
	for i, part := range p.partsOf(l) {
		if initial := extractPart(b, value, l.parts[i]); p.Op(initial) == ir.OpConst {
			p.SetArgs(part, initial)
		} else {
			b.Store(part, initial)
		}
	}
}

// access starts v from the part that it leads into. One that has no part is
// unused, and goes with the local.
func (p *splitter) access(l *localUses, v ir.Value) {
	args := p.Args(v)
	index, constant := p.ScalarBits(args[1])
	at, found := slices.BinarySearch(l.parts, uint32(index))
	if !constant || !found || index>>32 != 0 {
		return
	}
	p.root[v] = 0
	if part := p.partsOf(l)[at]; len(args) == 2 {
		p.Replace(v, part)
	} else {
		p.SetArgs(v, append(append(p.scratch[:0], part), args[2:]...)...)
	}
}
