package spirv

// Names and decorations precede what they describe. Each is linked to its
// target first, and decoded when the target is read.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// link is one entry of a definition's list of names and decorations.
type link struct {
	at     uint32 // the instruction that gives it
	member uint32 // one more than the member that it is for, or 0
	next   uint32
}

// maxGroupSize keeps flattening linear.
const maxGroupSize = 64

// linkAnnotations goes backwards, so that each list is in the module's order.
func (r *reader) linkAnnotations(offsets []uint32) {
	var groupUses []uint32
	for _, at := range slices.Backward(offsets) {
		switch r.seek(at); r.op {
		case spv.OpGroupDecorate, spv.OpGroupMemberDecorate:
			groupUses = append(groupUses, at)
		default:
			r.link(r.lookup(r.word()), at, r.memberNumber())
		}
	}
	r.each(groupUses, r.linkGroup)
}

func (r *reader) link(target *definition, at, member uint32) {
	r.links = append(r.links, link{at, member, target.links})
	target.links = uint32(len(r.links) - 1)
}

// memberNumber reads the member that an instruction is for, if it has one, as a link holds it.
func (r *reader) memberNumber() uint32 {
	switch r.op {
	case spv.OpMemberName, spv.OpMemberDecorate, spv.OpMemberDecorateString, spv.OpMemberDecorateIdEXT, spv.OpGroupMemberDecorate:
		return min(r.word(), 1<<16) + 1 // no struct has that many
	}
	return 0
}

func (r *reader) linkGroup() {
	group := r.expect(r.word(), roleGroup)
	for len(r.rest) > 0 {
		target, member := r.lookup(r.word()), r.memberNumber()
		if target.role == roleGroup {
			r.fail("a decoration group cannot decorate another")
		}
		for l, size := group.links, 1; l != 0; l, size = r.links[l].next, size+1 {
			if size > maxGroupSize {
				r.fail("the group has more than %d decorations", maxGroupSize)
			}
			if at := r.links[l].at; spv.Op(r.words[at]) != spv.OpName {
				r.link(target, at, member)
			}
		}
	}
}

// annotations decodes the name and the decorations of d, and those of its members into members.
func (r *reader) annotations(d *definition, members []ir.Member) (own ir.Annotations) {
	saved := r.cursor
	for l := d.links; l != 0; l = r.links[l].next {
		r.seek(r.links[l].at)
		r.word()
		r.memberNumber()
		target := &own
		if member := r.links[l].member; int(member) > len(members) {
			r.fail("%%%d has no such member", d.id)
		} else if member > 0 {
			target = &members[member-1].Annotations
		}
		if r.op == spv.OpName || r.op == spv.OpMemberName {
			target.Name = r.text()
			continue
		}
		kind := r.enumerant(spv.KindDecoration)
		decoration := ir.Decoration{Kind: spv.Decoration(kind.Value), Operands: r.operands(kind.Parameters, false)}
		if member := r.links[l].member; (member == 0 || !setLayout(&members[member-1], decoration)) && !repeats(target, decoration) {
			target.Decorations = append(target.Decorations, decoration)
		}
	}
	r.cursor = saved
	return own
}

// repeats reports whether a decoration is there already, as when a group and its target both have it.
// SPIR-V refuses that once the group is flattened.
func repeats(a *ir.Annotations, d ir.Decoration) bool {
	return slices.ContainsFunc(a.Decorations[:min(len(a.Decorations), 2*maxGroupSize)], func(e ir.Decoration) bool {
		return e.Kind == d.Kind && slices.Equal(e.Operands, d.Operands)
	})
}

// setLayout stores a decoration that a member has a field for, and reports whether it is one.
func setLayout(member *ir.Member, d ir.Decoration) bool {
	switch d.Kind {
	case spv.DecorationOffset:
		member.HasOffset, member.Offset = true, d.Operands[0].Word
	case spv.DecorationMatrixStride:
		member.MatrixStride = d.Operands[0].Word
	case spv.DecorationRowMajor, spv.DecorationColMajor:
		member.RowMajor = d.Kind == spv.DecorationRowMajor
	default:
		return false
	}
	return true
}

// dropDecoration removes a decoration, and returns its first operand.
func dropDecoration(a *ir.Annotations, kind spv.Decoration) (word uint32, found bool) {
	if word, found = a.Word(kind); found {
		a.Decorations = slices.DeleteFunc(a.Decorations, func(d ir.Decoration) bool { return d.Kind == kind })
	}
	return word, found
}

// annotate gives an instruction the flags and the note of its result.
func (r *reader) annotate(in *ir.Inst, d *definition) {
	if d == nil || d.links == 0 {
		return
	}
	a := r.annotations(d, nil)
	a.Decorations = slices.DeleteFunc(a.Decorations, func(d ir.Decoration) bool {
		for _, pair := range flagDecorations {
			if pair.decoration == d.Kind {
				in.Flags |= pair.flag
				return true
			}
		}
		return false
	})
	in.Note = r.m.AddNote(a)
}
