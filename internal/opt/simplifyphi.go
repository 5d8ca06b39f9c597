// The part of simplification that removes phis.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

// removePhiCycles searches only if a phi that may be redundant takes another round a loop.
// One that merges two values, of which neither may be redundant, is not.
func (s *simplifier) removePhiCycles() {
	const sweeps = 2 // the second sees what comes round loops
	candidates := s.work().values.Make(s.NumValues() / 4)[:0]
	for _, b := range s.Dominators().ReversePostorder() {
		candidates = append(candidates, s.Block(b).Phis...)
	}
	if len(candidates) < 2 {
		return
	}
	needed := s.work().bools.Make(s.NumValues())
	for range sweeps {
		candidates = slices.DeleteFunc(candidates, func(phi ir.Value) bool {
			needed[phi] = s.mergesTwoValues(phi, needed)
			return needed[phi]
		})
	}
	cyclic := slices.ContainsFunc(candidates, func(phi ir.Value) bool {
		b := s.BlockOf(phi)
		return s.Block(b).Construct == ir.Loop && slices.ContainsFunc(s.Args(phi), func(arg ir.Value) bool {
			return s.Op(arg) == ir.OpPhi && !needed[arg] && s.Dominators().Dominates(b, s.BlockOf(arg))
		})
	})
	if cyclic && s.removeRedundant(candidates) {
		s.changed = changedValues
	}
}

func (s *simplifier) mergesTwoValues(phi ir.Value, needed []bool) bool {
	var one ir.Value
	for _, arg := range s.Args(phi) {
		if s.Op(arg) == ir.OpPhi && !needed[arg] {
			continue
		}
		if one != 0 && one != arg {
			return true
		}
		one = arg
	}
	return false
}

func (s *simplifier) removeRedundant(phis []ir.Value) (removed bool) {
	ssa.RemoveRedundantPhis(&ir.Host{Func: s.Func, Undef: s.Target == TargetSPIRV}, phis)
	for _, phi := range phis {
		if s.Op(phi) != ir.OpPhi {
			s.replaceKeepingNonUniform(phi, s.Resolve(phi))
			removed = true
		}
	}
	return removed
}

// visitPhi replaces a phi that merges one value with itself, or with what may be anything.
func (s *simplifier) visitPhi(phi ir.Value) {
	if s.Op(phi) != ir.OpPhi {
		return
	}
	var one, undefined ir.Value
	for _, arg := range s.Args(phi) {
		switch {
		case arg == phi || arg == one:
		case s.mayBeAnything(arg):
			undefined = arg
		case one != 0:
			return
		default:
			one = arg
		}
	}
	if one == 0 {
		one = undefined
	} else if from, here := s.BlockOf(one), s.BlockOf(phi); from == here || from != 0 && !s.Dominators().Dominates(from, here) {
		return
	}
	if one != 0 {
		s.v, s.in = phi, s.Inst(phi)
		s.become(one)
		s.changed = changedValues
	}
}

// foldPhi applies the current instruction to each argument of a phi of constants that has no other use.
func (s *simplifier) foldPhi(phi ir.Value, fold func(arg ir.Value) ir.Value) bool {
	if !s.once(phi) || slices.ContainsFunc(s.Args(phi), func(arg ir.Value) bool { return !s.isPlainConst(arg) || fold(arg) == 0 }) {
		return false
	}
	for i := range len(s.Args(phi)) {
		s.setOperand(phi, i, fold(s.Arg(phi, i)))
	}
	in := s.Inst(phi)
	in.Type, in.Flags, in.Note = s.in.Type, s.in.Flags&ir.Relaxed, s.in.Note
	s.SetInst(phi, in)
	return s.become(phi)
}

// splitStructPhis gives each member its own phi, where a small struct is only ever
// put together before a phi and taken apart after it. The sweep then removes the
// extracts and constructs that this adds, and the phis of members that do not change.
func (s *simplifier) splitStructPhis() {
	var phis []ir.Value
	for _, info := range s.Blocks() {
		for _, phi := range info.Phis {
			if s.mergesSmallStructs(phi) {
				phis = append(phis, phi)
			}
		}
	}
	if len(phis) == 0 {
		return
	}
	neededWhole := s.work().bools.Make(s.NumValues())
	for _, info := range s.Blocks() {
		for v := range info.All() {
			if op := s.Op(v); op != ir.OpExtract && op != ir.OpInsert && op != ir.OpPhi && op != ir.OpSelect && !s.onlyDescribes(v) {
				for _, arg := range s.Args(v) {
					neededWhole[arg] = true
				}
			}
		}
	}
	for _, phi := range phis {
		if !neededWhole[phi] {
			s.splitPhi(phi)
		}
	}
	if s.changed != unchanged {
		s.Sweep()
	}
}

func (s *simplifier) mergesSmallStructs(phi ir.Value) bool {
	const mostMembers = 4
	info := s.Module.Type(s.Type(phi))
	if info.Kind != ir.KindStruct || len(info.Members) == 0 || len(info.Members) > mostMembers ||
		slices.ContainsFunc(info.Members, func(m ir.Member) bool { return !s.canSelect(m.Type) }) {
		return false
	}
	return !slices.ContainsFunc(s.Args(phi), func(arg ir.Value) bool {
		op := s.Op(arg)
		return op != ir.OpConstruct && op != ir.OpInsert && op != ir.OpPhi && op != ir.OpSelect && !s.isPlainConst(arg)
	})
}

func (s *simplifier) splitPhi(phi ir.Value) {
	in, b := s.Inst(phi), s.BlockOf(phi)
	info, members := s.Block(b), s.Module.Type(in.Type).Members
	parts, args := make([]ir.Value, len(members)), make([]ir.Value, len(info.Preds))
	for i, member := range members {
		for j, from := range info.Preds {
			end := ir.Builder{Func: s.Func, At: from, Source: in.Source}
			args[j] = end.Extract(s.Arg(phi, j), uint32(i))
		}
		parts[i] = s.Append(b, s.New(ir.Inst{Op: ir.OpPhi, Flags: in.Flags, Type: member.Type, Source: in.Source}, args...))
	}
	in.Op = ir.OpConstruct
	whole := s.New(in, parts...)
	s.SetBlockOf(whole, b)
	info.Insts = slices.Insert(info.Insts, 0, whole)
	s.Replace(phi, whole)
	s.changed = changedValues
}
