package irtext

// The parsing of types and constants.

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (p *parser) typeDeclaration(d *declaration) {
	p.expect("=")
	var info ir.TypeInfo
	switch {
	case p.accept("struct"):
		info.Kind = ir.KindStruct
		p.expect("{")
		p.list("}", func() { info.Members = append(info.Members, p.member()) })
	case p.accept("foreign"):
		foreign := p.foreign()
		info = ir.TypeInfo{Kind: ir.KindForeign, Opcode: foreign.Opcode, Operands: foreign.Operands}
	default:
		if d.typ = p.typ(); p.peek() != "[" {
			return
		}
		if info = *p.m.Type(d.typ); info.Elem == ir.Void {
			p.failf("%s cannot have attributes", d.label)
		}
	}
	info.Annotations = p.annotations(nameOf(d.label), nil)
	d.typ = p.m.AddType(info)
}

func (p *parser) member() ir.Member {
	var member ir.Member
	if p.peekAt(1) == ":" {
		member.Name = p.take(isWord, "the name of a member")
		p.next()
	}
	member.Type = p.typ()
	member.Annotations = p.annotations(member.Name, func(key string) bool {
		switch key {
		case "offset":
			member.Offset, member.HasOffset = p.word(), true
		case "matrixstride":
			member.MatrixStride = p.word()
		case "rowmajor":
			member.RowMajor = true
		default:
			return false
		}
		return true
	})
	return member
}

func (p *parser) typ() ir.Type {
	defer p.nest()()
	name := p.take(isWord, "a type")
	if at := slices.Index(builtinNames, name); at >= 0 {
		return ir.Type(at)
	}
	kind, count, isSequence := sequenceNamed(name)
	if !isSequence && name != "array" && name != "ptr" {
		d := p.declared(name)
		p.resolve(d)
		return d.typ
	}
	p.expect("<")
	if name == "ptr" {
		return p.pointer()
	}
	if !isSequence {
		kind = ir.KindRuntimeArray
	}
	return p.m.AddType(p.typeArguments(ir.TypeInfo{Kind: kind, Count: count}))
}

// typeArguments takes an element type, a length and a stride, and the closing bracket.
func (p *parser) typeArguments(info ir.TypeInfo) ir.TypeInfo {
	info.Elem = p.typ()
	if info.Kind == ir.KindRuntimeArray && p.peekAt(1) != "stride" && p.accept(",") {
		info.Kind, info.Length = ir.KindArray, p.constant(ir.U32)
	}
	if p.accept(",") {
		p.expect("stride")
		info.Stride = p.word()
	}
	p.expect(">")
	return info
}

// forward is a pointer type whose pointee, at a token, is still to be read.
type forward struct {
	pointer ir.Type
	at      int
}

func (p *parser) pointer() ir.Type {
	info := ir.TypeInfo{Kind: ir.KindPointer, Storage: spv.StorageClass(p.enumerant(spv.KindStorageClass))}
	p.expect(",")
	if info.Storage == spv.StorageClassPhysicalStorageBuffer {
		at := p.at
		var spelling strings.Builder
		for open := 1; open > 0; {
			text := p.next()
			open += strings.Count(text, "<") - strings.Count(text, ">")
			spelling.WriteString(text + " ")
		}
		if p.forwards[spelling.String()] == 0 && p.inTypes {
			t := p.m.ForwardPointer(info.Storage)
			p.forwards[spelling.String()], p.incomplete = t, append(p.incomplete, forward{t, at})
		}
		if t := p.forwards[spelling.String()]; t != 0 {
			return t
		}
		p.at = at
	}
	return p.m.AddType(p.typeArguments(info))
}

func (p *parser) completePointers() {
	for _, f := range p.incomplete {
		p.at = f.at
		p.m.CompletePointer(f.pointer, p.typeArguments(*p.m.Type(f.pointer)))
	}
}

func (p *parser) constDeclaration(d *declaration) {
	info := ir.ConstInfo{Kind: ir.ConstSpecOp}
	typed := p.accept(":")
	if typed {
		info.Type = p.typ()
	}
	p.expect("=")
	op, isOp := opNamed(p.peek())
	if !isOp {
		d.constant = p.constant(info.Type)
		if note := p.m.AddNote(p.annotations("", nil)); note != 0 {
			p.m.Const(d.constant).Note = note
		}
		return
	}
	if p.next(); !typed {
		p.failf("%s needs a type", d.label)
	}
	if op == ir.OpForeign {
		foreign := p.foreign()
		note := p.m.AddNote(p.annotations(nameOf(d.label), func(key string) bool { return p.effects(key, &foreign) }))
		*p.m.Const(d.constant) = ir.ConstInfo{Kind: ir.ConstForeign, Type: info.Type, Imm: p.m.AddForeign(foreign), Note: note}
		return
	}
	info.Op = op
	info.Imm = p.arguments(op, func() { info.Parts = append(info.Parts, p.constant(ir.Void)) })
	info.Note = p.m.AddNote(p.annotations(nameOf(d.label), nil))
	d.constant = p.m.NewConst(info)
}

// arguments takes the arguments of an op, and then its immediate if that is made of numbers.
func (p *parser) arguments(op ir.Op, argument func()) ir.Imm {
	values, hasNumbers := valuesBeforeImmediate(op)
	var numbers []uint32
	for more := p.peek() != endOfLine && p.peek() != "["; more; more = p.accept(",") {
		switch {
		case op == ir.OpEmit && (p.peekAt(1) == endOfLine || p.peekAt(1) == "["): // after any number of values
			return ir.Imm(p.word())
		case !hasNumbers || values > 0:
			argument()
			values--
		case p.accept("_"):
			numbers = append(numbers, ir.NoLane)
		default:
			numbers = append(numbers, p.word())
		}
	}
	switch {
	case !hasNumbers:
		return 0
	case op.Info().Imm == ir.ImmPath:
		return p.m.AddPath(numbers...)
	case len(numbers) != 1:
		p.failf("%s takes one number after its values", op)
	}
	return ir.Imm(numbers[0])
}

// constant takes a constant. A bare number has the type hint, if that is a scalar.
func (p *parser) constant(hint ir.Type) ir.Const {
	defer p.nest()()
	switch text := p.peek(); {
	case isLabel(text):
		d := p.declared(p.next())
		if d.keyword != "spec" && d.keyword != "const" {
			p.failf("%s is no constant", text)
		}
		if d.constant == 0 {
			p.resolve(d)
		}
		return d.constant
	case isString(text):
		return p.m.Text(p.string())
	case p.accept("true"):
		return p.m.Scalar(ir.Bool, 1)
	case p.accept("false"):
		return p.m.Scalar(ir.Bool, 0)
	case isNumber(text):
		return p.number(hint)
	case !isWord(text):
		p.expected("a value")
	}
	t := p.typ()
	p.expect("(")
	return p.typedConstant(t)
}

func (p *parser) typedConstant(t ir.Type) ir.Const {
	m := p.m
	if p.peek() == "zero" || p.peek() == "undef" {
		isZero := p.next() == "zero"
		if p.expect(")"); isZero {
			return m.Zero(t)
		}
		return m.Undef(t)
	}
	if t.IsScalar() {
		c := m.Scalar(t, p.bits(t, p.next()))
		p.expect(")")
		return c
	}
	var parts []ir.Const
	p.list(")", func() {
		if m.Kind(t) == ir.KindStruct && len(parts) == len(m.Type(t).Members) || !m.IsComposite(t) {
			p.failf("%s has no part %d", m.TypeName(t), len(parts))
		}
		parts = append(parts, p.constant(m.Part(t, uint32(len(parts)))))
	})
	if len(parts) == 1 {
		parts = slices.Repeat(parts, m.Lanes(t))
	}
	if n, known := m.NumParts(t); known && n != uint64(len(parts)) {
		p.failf("%s has %d parts, not %d", m.TypeName(t), n, len(parts))
	}
	return m.Composite(t, parts)
}

func (p *parser) number(hint ir.Type) ir.Const {
	text, unsigned := strings.CutSuffix(p.next(), "u")
	t := ir.I32
	switch {
	case unsigned:
		t = ir.U32
	case hint.IsScalar():
		t = hint
	case !strings.Contains(text, "0x") && strings.ContainsAny(text, ".en"):
		t = ir.F32
	}
	return p.m.Scalar(t, p.bits(t, text))
}

func (p *parser) bits(t ir.Type, text string) uint64 {
	bits, err := ParseScalar(t, text)
	if err != nil {
		p.failf("%v", err)
	}
	return bits
}

// ParseScalar returns the bits of a number of a scalar type. Hexadecimal gives the bits themselves.
func ParseScalar(t ir.Type, text string) (bits uint64, err error) {
	width := int(t.Bits())
	switch {
	case strings.HasPrefix(text, "0x"):
		bits, err = strconv.ParseUint(text, 0, width)
	case t == ir.Bool && (text == "true" || text == "false"):
		if text == "true" {
			bits = 1
		}
	case t.IsFloat() && text == "nan":
		bits = quietNaN(t)
	case t.IsFloat():
		var x float64
		if t != ir.F32 {
			width = 64
		}
		x, err = strconv.ParseFloat(text, width)
		bits = t.FloatBits(x)
	case t.IsSigned():
		var x int64
		x, err = strconv.ParseInt(text, 10, width)
		bits = uint64(x) & t.Mask()
	default:
		bits, err = strconv.ParseUint(text, 10, width)
	}
	if err != nil {
		return 0, errors.New(strconv.Quote(text) + " is no value of " + builtinNames[t])
	}
	return bits, nil
}

// quietNaN has the exponent of infinity and the highest bit of the fraction.
func quietNaN(t ir.Type) uint64 {
	infinity := t.FloatBits(math.Inf(1))
	return infinity | infinity>>1
}

// ScalarNamed returns the scalar type with a name such as "f32".
func ScalarNamed(name string) (t ir.Type, found bool) {
	at := slices.Index(builtinNames, name)
	return ir.Type(max(at, 0)), at > 0
}
