package irtext

// The printing of types and constants.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// maxInlineLeaves bounds the constants that are written where they are used.
const maxInlineLeaves = 16

func (p *printer) typ(t ir.Type) string {
	if int(t) < len(builtinNames) {
		return builtinNames[t]
	}
	if p.types[t] != "" {
		return p.types[t]
	}
	info := p.m.Type(t)
	if info.Kind != ir.KindStruct && info.Kind != ir.KindForeign && len(info.Decorations) == 0 {
		p.types[t] = p.spelled(info)
		return p.types[t]
	}
	label := p.label("", info.Name, "T")
	p.types[t] = label
	definition := p.spelled(info) + bracketed(p.annotations(&info.Annotations, nameOf(label)))
	fmt.Fprintf(&p.declarations, "type %s = %s\n", label, definition)
	return label
}

func (p *printer) spelled(info *ir.TypeInfo) string {
	stride := ""
	if info.Stride != 0 {
		stride = fmt.Sprint(", stride ", info.Stride)
	}
	switch info.Kind {
	case ir.KindVector:
		return fmt.Sprintf("vec%d<%s>", info.Count, p.typ(info.Elem))
	case ir.KindMatrix:
		return fmt.Sprintf("mat%d<%s>", info.Count, p.typ(info.Elem))
	case ir.KindArray:
		return fmt.Sprintf("array<%s, %s%s>", p.typ(info.Elem), p.constant(info.Length, ir.U32), stride)
	case ir.KindRuntimeArray:
		return fmt.Sprintf("array<%s%s>", p.typ(info.Elem), stride)
	case ir.KindPointer:
		return fmt.Sprintf("ptr<%s, %s%s>", info.Storage, p.typ(info.Elem), stride)
	case ir.KindStruct:
		return "struct {" + joined(info.Members, p.member) + "}"
	}
	return "foreign " + p.foreign(&ir.Foreign{Opcode: info.Opcode, Operands: info.Operands}, false)
}

func (p *printer) member(member ir.Member) string {
	text, implied := p.typ(member.Type), ""
	if member.Name != "" && identifierIn(member.Name) == member.Name {
		text, implied = member.Name+": "+text, member.Name
	}
	var layout []string
	if member.HasOffset {
		layout = append(layout, fmt.Sprint("offset ", member.Offset))
	}
	if member.MatrixStride != 0 {
		layout = append(layout, fmt.Sprint("matrixstride ", member.MatrixStride))
	}
	if member.RowMajor {
		layout = append(layout, "rowmajor")
	}
	return text + bracketed(append(layout, p.annotations(&member.Annotations, implied)...))
}

// specs declares every specialization constant, since even an unused one may be set.
func (p *printer) specs() {
	var specs []ir.Const
	for c := range ir.Const(p.m.NumConsts()) {
		if info := p.m.Const(c); info.Kind == ir.ConstSpec {
			p.consts[c], specs = p.label("@", p.m.Note(info.Note).Name, "spec"), append(specs, c)
		}
	}
	for _, c := range specs {
		info := p.m.Const(c)
		attributes := bracketed(p.annotations(p.m.Note(info.Note), nameOf(p.consts[c])))
		fmt.Fprintf(&p.declarations, "spec %s = %s%s\n", p.consts[c], scalar(info.Type, info.Bits), attributes)
	}
}

// constant writes c for a place where a bare number has the type hint.
func (p *printer) constant(c ir.Const, hint ir.Type) string {
	info := p.m.Const(c)
	if info.Kind == ir.ConstScalar && info.Note == 0 {
		switch number := FormatScalar(info.Type, info.Bits); {
		case info.Type == hint || info.Type == ir.Bool:
			return number
		case hint.IsScalar():
			return builtinNames[info.Type] + "(" + number + ")"
		}
	}
	if p.consts[c] == "" {
		if info.Kind == ir.ConstForeign || info.Kind == ir.ConstSpecOp && (info.Op != ir.OpConstruct || !p.hasAllParts(info)) {
			p.operation(c, info)
		} else {
			p.consts[c] = p.literal(info)
		}
	}
	return p.consts[c]
}

func (p *printer) hasAllParts(info *ir.ConstInfo) bool {
	n, known := p.m.NumParts(info.Type)
	return !known || n == uint64(len(info.Parts))
}

func (p *printer) operation(c ir.Const, info *ir.ConstInfo) {
	note := p.m.Note(info.Note)
	label := p.label("@", note.Name, "c")
	p.consts[c] = label
	t, attributes := p.typ(info.Type), p.annotations(note, nameOf(label))
	var text string
	if info.Kind == ir.ConstForeign {
		foreign := p.m.Foreign(info.Imm)
		text, attributes = "foreign "+p.foreign(foreign, false), append(effects(foreign), attributes...)
	} else {
		parts := joined(info.Parts, func(part ir.Const) string { return p.constant(part, ir.Void) })
		text = info.Op.String() + " " + parts + p.numbers(info.Op, info.Imm)
	}
	fmt.Fprintf(&p.declarations, "const %s: %s = %s%s\n", label, t, text, bracketed(attributes))
}

// numbers writes an immediate that follows the arguments.
func (p *printer) numbers(op ir.Op, imm ir.Imm) (text string) {
	if op.Info().Imm == ir.ImmNumber {
		return fmt.Sprint(", ", imm)
	}
	if op.Info().Imm == ir.ImmPath {
		for _, i := range p.m.Path(imm) {
			if i == ir.NoLane {
				text += ", _"
			} else {
				text += fmt.Sprint(", ", i)
			}
		}
	}
	return text
}

// literal writes a constant by its value, or declares it if that is long or it has annotations.
func (p *printer) literal(info *ir.ConstInfo) string {
	var text string
	switch info.Kind {
	case ir.ConstScalar:
		text = scalar(info.Type, info.Bits)
	case ir.ConstString:
		text = strconv.Quote(info.Text)
	case ir.ConstZero:
		text = p.typ(info.Type) + "(zero)"
	case ir.ConstUndef:
		text = p.typ(info.Type) + "(undef)"
	default:
		text = p.typ(info.Type) + "(" + p.parts(info) + ")"
	}
	if info.Note == 0 && (len(info.Parts) == 0 || p.m.Leaves(info.Type) <= maxInlineLeaves) {
		return text
	}
	text += bracketed(p.annotations(p.m.Note(info.Note), ""))
	if p.shared[text] == "" {
		p.shared[text] = p.label("@", "", "c")
		fmt.Fprintf(&p.declarations, "const %s = %s\n", p.shared[text], text)
	}
	return p.shared[text]
}

func (p *printer) parts(info *ir.ConstInfo) string {
	texts := make([]string, len(info.Parts))
	for i, part := range info.Parts {
		texts[i] = p.constant(part, partOf(p.m, info.Type, uint64(i)))
	}
	if p.m.Kind(info.Type) == ir.KindVector && len(slices.Compact(slices.Clone(texts))) == 1 {
		return texts[0]
	}
	return strings.Join(texts, ", ")
}

// scalar writes a number so that it implies its type.
func scalar(t ir.Type, bits uint64) string {
	switch text := FormatScalar(t, bits); {
	case t == ir.U32:
		return text + "u"
	case t == ir.Bool, t == ir.I32, t == ir.F32 && !strings.HasPrefix(text, "0x"):
		return text
	default:
		return builtinNames[t] + "(" + text + ")"
	}
}

// FormatScalar is the inverse of [ParseScalar].
func FormatScalar(t ir.Type, bits uint64) string {
	switch {
	case t == ir.Bool:
		return strconv.FormatBool(bits != 0)
	case t.IsSigned():
		return strconv.FormatInt(t.SignExtend(bits), 10)
	case t.IsInt():
		return strconv.FormatUint(bits, 10)
	case bits == quietNaN(t):
		return "nan"
	}
	x, width := t.Float(bits), max(int(t.Bits()), 32)
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return fmt.Sprintf("%#x", bits)
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case size < 1e9 && x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, width)
	}
	return strconv.FormatFloat(x, 'g', -1, width)
}
