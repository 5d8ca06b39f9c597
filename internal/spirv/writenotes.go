package spirv

// Writing names and decorations.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (w *writer) annotate(x id, a *ir.Annotations) {
	if a.Name != "" {
		w.names.addText(spv.OpName, a.Name, x)
	}
	for _, d := range a.Decorations {
		w.decorate(d, x)
	}
}

// decorate decorates an id, or with a second word a member of it.
func (w *writer) decorate(d ir.Decoration, target ...uint32) {
	if slices.ContainsFunc(d.Operands, w.isGone) {
		return
	}
	forms := [...]spv.Op{spv.OpDecorate, spv.OpMemberDecorate}
	if hasIDs(d.Operands) {
		forms = [...]spv.Op{spv.OpDecorateId, spv.OpMemberDecorateIdEXT}
	} else if d.Kind == spv.DecorationUserSemantic || d.Kind == spv.DecorationUserTypeGOOGLE {
		forms = [...]spv.Op{spv.OpDecorateString, spv.OpMemberDecorateString}
	}
	var room [4]uint32
	operands := w.appendOperands(append(room[:0], uint32(d.Kind)), d.Operands)
	w.decorations.addLong(forms[len(target)-1], target, operands)
}

func (w *writer) annotateType(x id, info *ir.TypeInfo) {
	w.annotate(x, &info.Annotations)
	if info.Stride != 0 {
		w.decorations.add(spv.OpDecorate, x, uint32(spv.DecorationArrayStride), info.Stride)
	}
	for i := range info.Members {
		w.annotateMember(x, uint32(i), &info.Members[i])
	}
}

func (w *writer) annotateMember(x id, i uint32, member *ir.Member) {
	if member.Name != "" {
		w.names.addText(spv.OpMemberName, member.Name, x, i)
	}
	if member.HasOffset {
		w.decorations.add(spv.OpMemberDecorate, x, i, uint32(spv.DecorationOffset), member.Offset)
	}
	if member.RowMajor {
		w.decorations.add(spv.OpMemberDecorate, x, i, uint32(spv.DecorationRowMajor))
	} else if member.MatrixStride != 0 {
		w.decorations.add(spv.OpMemberDecorate, x, i, uint32(spv.DecorationColMajor))
	}
	if member.MatrixStride != 0 {
		w.decorations.add(spv.OpMemberDecorate, x, i, uint32(spv.DecorationMatrixStride), member.MatrixStride)
	}
	for _, d := range member.Decorations {
		w.decorate(d, x, i)
	}
}

// annotateValue leaves out what a pass has handed on to an instruction that may not have it.
func (w *writer) annotateValue(x id, in *ir.Inst) {
	flags := in.Flags
	if in.Op != ir.OpIAdd && in.Op != ir.OpISub && in.Op != ir.OpIMul && in.Op != ir.OpShl {
		if flags &^= ir.NoUnsignedWrap; in.Op != ir.OpINeg {
			flags &^= ir.NoSignedWrap
		}
	}
	for i := 0; flags != 0 && i < len(flagDecorations); i++ {
		if pair := flagDecorations[i]; flags&pair.flag != 0 {
			w.decorations.add(spv.OpDecorate, x, uint32(pair.decoration))
		}
	}
	if in.Note == 0 {
		return
	}
	a := *w.m.Note(in.Note)
	if in.Op != ir.OpLocal && in.Op != ir.OpParam {
		a.Decorations = slices.DeleteFunc(slices.Clone(a.Decorations), describesMemory)
	}
	w.annotate(x, &a)
}

func describesMemory(d ir.Decoration) bool {
	switch d.Kind {
	case spv.DecorationRestrict, spv.DecorationAliased, spv.DecorationRestrictPointer, spv.DecorationAliasedPointer,
		spv.DecorationVolatile, spv.DecorationCoherent, spv.DecorationNonWritable, spv.DecorationNonReadable:
		return true
	}
	return false
}
