// The rules for copies and for taking composites apart and putting them together.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

var compositeRules = simplifyRules{
	ir.OpCopy: {{"copy(x) = x", func(s *simplifier) bool { return s.copyOf(s.x) }}},
	ir.OpCopyLogical: {
		{"a logical copy of a logical copy is at most one", func(s *simplifier) bool {
			x := s.inside(s.x, ir.OpCopyLogical)
			return x != 0 && (s.Type(x) == s.in.Type && s.become(x) || s.rewrite(ir.OpCopyLogical, x))
		}},
	},
	ir.OpExtract: {
		{"extract(build(x)) = the part, or an extract from where it came from", (*simplifier).extractAtSource},
		{"extract(select(p, build(x), build(y))) = select(p, the part, the part)", func(s *simplifier) bool {
			if s.Op(s.x) != ir.OpSelect || s.Type(s.Arg(s.x, 0)) != ir.Bool || !s.canSelect(s.in.Type) || s.Module.Kind(s.Type(s.x)) == ir.KindVector && !s.once(s.x) {
				return false
			}
			return s.rewrite(ir.OpSelect, s.Arg(s.x, 0), s.existingPart(s.Arg(s.x, 1)), s.existingPart(s.Arg(s.x, 2)))
		}},
	},
	ir.OpInsert: {
		{"insert(x, extract(x)) = x", func(s *simplifier) bool {
			return s.inside(s.y, ir.OpExtract) == s.x && s.Imm(s.y) == s.in.Imm && s.become(s.x)
		}},
		{"insert(insert(x, y), z) = insert(x, z), at one place", func(s *simplifier) bool {
			x := s.inside(s.x, ir.OpInsert)
			return x != 0 && isPathPrefix(s.Path(s.v), s.Path(s.x)) && s.setOperand(s.v, 0, x)
		}},
		vectorIsRebuilt,
		{"insert(build(x), y) = construct(the parts), for other composites than vectors", (*simplifier).constructFromInserts},
	},
	ir.OpShuffle: {vectorIsRebuilt},
	ir.OpConstruct: {
		{"construct(x) = x, if it takes the parts of x in order", (*simplifier).constructOfParts},
		vectorIsRebuilt,
	},
	ir.OpExtractDynamic: {
		{"extractdynamic(x, c) = extract(x)", func(s *simplifier) bool {
			lane, inside := s.constantLane(s.y)
			return inside && s.rewriteImm(ir.OpExtract, lane, s.x)
		}},
	},
	ir.OpInsertDynamic: {
		{"insertdynamic(x, y, c) = insert(x, y)", func(s *simplifier) bool {
			lane, inside := s.constantLane(s.z)
			return inside && s.rewriteImm(ir.OpInsert, lane, s.x, s.y)
		}},
	},
}

var vectorIsRebuilt = simplifyRule{"op(build(x), build(y)) = one instruction on where the lanes came from", (*simplifier).rebuildVector}

// compositeReach bounds a walk along a chain of inserts, and the parts of a construct made from one.
const compositeReach = 64

// copyOf replaces the current instruction by x, unless that would lose NonUniform.
func (s *simplifier) copyOf(x ir.Value) bool {
	return (s.in.Flags&ir.NonUniform == 0 || s.Op(x) != ir.OpParam && s.Op(x) != ir.OpGlobal) && s.become(x)
}

func (s *simplifier) constantLane(index ir.Value) (path ir.Imm, inside bool) {
	lane, known := s.ScalarBits(index)
	if !known || lane >= uint64(s.Module.Lanes(s.Type(s.x))) {
		return 0, false
	}
	return s.Module.AddPath(uint32(lane)), true
}

// repeatedScalar returns the scalar that a construct puts in every lane of the vector v, or 0.
func (s *simplifier) repeatedScalar(v ir.Value) ir.Value {
	x := s.inside(v, ir.OpConstruct)
	if x == 0 || s.Module.Kind(s.Type(v)) != ir.KindVector || !s.Type(x).IsScalar() ||
		slices.ContainsFunc(s.Args(v), func(arg ir.Value) bool { return arg != x }) {
		return 0
	}
	return x
}

func isPathPrefix(prefix, path []uint32) bool {
	return len(prefix) <= len(path) && slices.Equal(prefix, path[:len(prefix)])
}

// tracePart follows a part of v back as far as it can. It overwrites path.
func (s *simplifier) tracePart(v ir.Value, path []uint32) (source ir.Value, rest []uint32) {
	for i := 0; i < compositeReach && len(path) > 0; i++ {
		if source, rest = s.partSource(v, path); source == 0 {
			break
		}
		v, path = source, rest
	}
	return v, path
}

// existingPart returns the part of v that the current extract names, if that takes no instruction; or 0.
func (s *simplifier) existingPart(v ir.Value) ir.Value {
	var room [8]uint32
	source, path := s.tracePart(v, append(room[:0], s.Path(s.v)...))
	if len(path) == 0 {
		return source
	}
	return s.foldValues(ir.Inst{Op: ir.OpExtract, Type: s.in.Type, Imm: s.Module.AddPath(path...)}, source)
}

func (s *simplifier) extractAtSource() bool {
	var room [8]uint32
	source, path := s.tracePart(s.x, append(room[:0], s.Path(s.v)...))
	switch {
	case len(path) == 0:
		return s.copyOf(source)
	case source == s.x:
		return false
	}
	s.in.Flags |= s.Flags(s.x) & ir.NonUniform
	return s.rewriteImm(ir.OpExtract, s.Module.AddPath(path...), source)
}

// partSource follows a part of v one instruction back, and returns 0 if it cannot.
// It may overwrite path, but only if it succeeds.
func (s *simplifier) partSource(v ir.Value, path []uint32) (source ir.Value, rest []uint32) {
	m := s.Module
	switch s.Op(v) {
	case ir.OpExtract:
		return s.Arg(v, 0), slices.Insert(path, 0, s.Path(v)...)
	case ir.OpCopyLogical:
		if _, part := m.LeafOffset(s.Type(s.Arg(v, 0)), path...); part == s.in.Type {
			return s.Arg(v, 0), path
		}
	case ir.OpInsert:
		if place := s.Path(v); isPathPrefix(place, path) {
			return s.Arg(v, 1), path[len(place):]
		} else if !isPathPrefix(path, place) {
			return s.Arg(v, 0), path
		}
	case ir.OpConstruct, ir.OpShuffle:
		if m.Kind(s.Type(v)) != ir.KindVector {
			return s.Arg(v, int(path[0])), path[1:]
		}
		source, path[0] = s.laneSource(v, path[0])
		if s.Type(source).IsScalar() {
			return source, nil
		}
		return source, path
	}
	return 0, nil
}

// constructOfParts finds a composite that is put together from its own parts, in order.
func (s *simplifier) constructOfParts() bool {
	whole := s.inside(s.x, ir.OpExtract)
	if whole == 0 {
		return false
	}
	prefix := s.Path(s.x)[:len(s.Path(s.x))-1]
	for i, arg := range s.Args(s.v) {
		if s.inside(arg, ir.OpExtract) != whole {
			return false
		}
		if path := s.Path(arg); len(path) != len(prefix)+1 || !isPathPrefix(prefix, path) || path[len(prefix)] != uint32(i) {
			return false
		}
	}
	if _, t := s.Module.LeafOffset(s.Type(whole), prefix...); t != s.in.Type {
		return false
	}
	return len(prefix) == 0 && s.become(whole) || s.rewriteImm(ir.OpExtract, s.Module.AddPath(prefix...), whole)
}

func (s *simplifier) constructFromInserts() bool {
	n, known := s.Module.NumParts(s.in.Type)
	if !known || n > compositeReach || s.Module.Kind(s.in.Type) == ir.KindVector {
		return false
	}
	var room [compositeReach]ir.Value
	parts, base, steps := room[:n], s.v, 0
	for ; steps < compositeReach && s.Op(base) == ir.OpInsert && len(s.Path(base)) == 1; steps++ {
		if at := s.Path(base)[0]; parts[at] == 0 {
			parts[at] = s.Arg(base, 1)
		}
		base = s.Arg(base, 0)
	}
	for i := range parts {
		switch {
		case parts[i] != 0:
		case s.Op(base) == ir.OpConstruct && (n <= 4 || s.once(base)):
			parts[i] = s.Arg(base, i)
		case s.isPlainConst(base) && steps > 1:
			parts[i] = s.Const(s.Module.ConstPart(s.ConstOf(base), uint32(i)))
		default:
			return false
		}
	}
	return s.rewrite(ir.OpConstruct, parts...)
}
