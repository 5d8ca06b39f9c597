// The rules for access chains, loads and flat accesses.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

var accessRules = simplifyRules{
	ir.OpAccess: {
		{"an access with no index is its pointer", func(s *simplifier) bool {
			return s.y == 0 && s.Type(s.x) == s.in.Type && s.copyOf(s.x)
		}},
		{"an access of an access is one access", (*simplifier).joinAccesses},
	},
	ir.OpExtract:    {{"an extract of a load is a load of the part", (*simplifier).narrowLoad}},
	ir.OpLoadAt:     {neverGivesZero},
	ir.OpAtomicAt:   {neverGivesZero},
	ir.OpAtomicHigh: {{"a wide atomic that never happens has a high word of zero", func(s *simplifier) bool { return s.is(s.x, 0) && s.become(s.x) }}},
	ir.OpStoreAt:    {{"a flat store that never happens is nothing", func(s *simplifier) bool { return s.is(s.y, 0) && s.remove() }}},
	ir.OpSelect: {
		{"a flat load is zero already where its condition is false", func(s *simplifier) bool {
			return s.Op(s.y) == ir.OpLoadAt && s.Arg(s.y, 1) == s.x && s.is(s.z, 0) && s.become(s.y)
		}},
	},
}

var neverGivesZero = simplifyRule{"a flat access that never happens gives zero", func(s *simplifier) bool {
	return s.is(s.y, 0) && (s.in.Type == ir.Void && s.remove() || s.become(s.constant(0)))
}}

func (s *simplifier) joinAccesses() bool {
	if s.inside(s.x, ir.OpAccess) == 0 {
		return false
	}
	var room [8]ir.Value
	args := append(append(room[:0], s.Args(s.x)...), s.Args(s.v)[1:]...)
	s.in.Flags = flagsOfBoth(s.in.Flags, s.Flags(s.x))
	return s.rewrite(ir.OpAccess, args...)
}

// narrowLoad lengthens the access chain of a load that has no other use, which saves the extract.
func (s *simplifier) narrowLoad() bool {
	load, m := s.x, s.Module
	access := s.inside(load, ir.OpLoad)
	if access == 0 || s.Imm(load) != 0 || !s.once(load) || s.Op(access) != ir.OpAccess || !s.once(access) {
		return false
	}
	args := slices.Clone(s.Args(access))
	for _, i := range s.Path(s.v) {
		index := s.Splat(ir.U32, uint64(i))
		s.addUses(index, 1)
		args = append(args, index)
	}
	s.SetArgs(access, args...)
	s.retype(access, m.Pointer(m.Type(s.Type(access)).Storage, s.in.Type))
	s.retype(load, s.in.Type)
	return s.become(load)
}

func (s *simplifier) retype(v ir.Value, t ir.Type) {
	in := s.Inst(v)
	in.Type = t
	s.SetInst(v, in)
}
