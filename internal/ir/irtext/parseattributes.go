package irtext

// The parsing of attributes, decorations and foreign instructions.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// attributes takes a list in square brackets, if there is one. It hands the first
// token of each to attribute, which takes the rest or does not know it.
func (p *parser) attributes(attribute func(key string) (known bool)) {
	if p.accept("[") {
		p.list("]", func() {
			if key := p.next(); !attribute(key) {
				p.failf("%s is no attribute here", key)
			}
		})
	}
}

// annotations is attributes for something that has a name and decorations. Others may be nil.
func (p *parser) annotations(name string, others func(key string) bool) ir.Annotations {
	a := ir.Annotations{Name: name}
	p.attributes(func(key string) bool {
		switch {
		case key == "name":
			a.Name = p.string()
		case key[0] < 'a':
			p.at--
			kind := p.enumerant(spv.KindDecoration)
			operands := p.operands(spv.KindDecoration.Enumerant(kind))
			a.Decorations = append(a.Decorations, ir.Decoration{Kind: spv.Decoration(kind), Operands: operands})
		default:
			return others != nil && others(key)
		}
		return true
	})
	return a
}

// enumerationAt returns the enumeration, if any, that operand i of an enumerant is from.
func enumerationAt(of *spv.Enumerant, i int) (spv.Kind, bool) {
	if of == nil || i >= len(of.Parameters) || of.Parameters[i].Kind.Category() != spv.CategoryValueEnum {
		return 0, false
	}
	return of.Parameters[i].Kind, true
}

// operands takes the operands of an enumerant, which may be nil.
func (p *parser) operands(of *spv.Enumerant) []ir.Operand {
	var operands []ir.Operand
	for p.peek() != "," && p.peek() != "]" && p.peek() != ")" {
		var o ir.Operand
		kind, isEnumerant := enumerationAt(of, len(operands))
		switch {
		case p.accept("_"):
			o.Kind = ir.OperandArg
		case p.accept("removed"):
			o.Kind = ir.OperandGlobal
		case p.accept("type"):
			o = ir.Operand{Kind: ir.OperandType, Word: uint32(p.typ())}
		case isLabel(p.peek()) && p.labels[p.peek()] != nil && p.labels[p.peek()].global != 0:
			o = ir.Operand{Kind: ir.OperandGlobal, Word: uint32(p.labels[p.next()].global)}
		case isLabel(p.peek()) && p.labels[p.peek()] != nil && p.labels[p.peek()].function != nil:
			o = ir.Operand{Kind: ir.OperandFunc, Word: uint32(p.functionNamed().ID)}
		case isLabel(p.peek()) || p.accept("const"):
			o = ir.Operand{Kind: ir.OperandConst, Word: uint32(p.constant(ir.Void))}
		case isEnumerant:
			o.Word = p.enumerant(kind)
		default:
			o.Word = p.word()
		}
		operands = append(operands, o)
	}
	return operands
}

// foreign takes an opcode, the set and number of an extended instruction, and operands.
func (p *parser) foreign() ir.Foreign {
	f := ir.Foreign{Effects: ir.Opaque}
	if isNumber(p.peek()) {
		word := p.word()
		if word > math.MaxUint16 {
			p.failf("%d is no opcode", word)
		}
		f.Opcode = spv.Op(word)
	} else {
		name, found := p.take(isWord, "an opcode"), false
		if f.Opcode, found = spv.OpNamed(name); !found {
			p.failf("%s is no opcode", name)
		}
	}
	if isString(p.peek()) {
		f.Set, f.Number = p.string(), p.word()
	}
	if p.accept("(") {
		f.Operands = p.operands(nil)
		p.expect(")")
	}
	return f
}

func (p *parser) effects(key string, f *ir.Foreign) bool {
	if key != "effects" {
		return false
	}
	for f.Effects = 0; isWord(p.peek()) && !p.accept("none"); {
		name := p.next()
		bit := slices.Index(effectNames, name)
		if bit < 0 {
			p.failf("%s is no effect", name)
		}
		f.Effects |= 1 << bit
	}
	return true
}

func (p *parser) position(key string, at *ir.Position) bool {
	switch key {
	case "at":
		if at.File, at.Line = p.string(), p.word(); isNumber(p.peek()) {
			at.Column = p.word()
		}
	case "until":
		at.EndLine, at.EndColumn = p.word(), p.word()
	case "debugsource":
		at.DebugSource = p.constant(ir.Void)
	case "scope":
		at.Scope = p.constant(ir.Void)
	case "inlinedat":
		at.InlinedAt = p.constant(ir.Void)
	default:
		return false
	}
	return true
}

func (p *parser) memoryOperand(key string, access *ir.Access) bool {
	operands := &access.MemoryOperands
	if access.HasSource {
		operands = &access.Source
	}
	switch key {
	case "source":
		access.HasSource = true
	case "mask":
		operands.Mask = spv.MemoryAccess(p.mask(spv.KindMemoryAccess))
	case "align":
		operands.Align = p.word()
	case "available":
		operands.Available = p.constant(ir.Void)
	case "visible":
		operands.Visible = p.constant(ir.Void)
	default:
		return false
	}
	return true
}

func (p *parser) address(key string, at *ir.Address) bool {
	switch space := slices.Index(spaceNames, key); {
	case space >= 0:
		if at.Space = ir.Space(space); at.Space == ir.SpaceBuffer || isNumber(p.peek()) {
			at.Buffer = p.word()
		}
	case key == "chosen":
		at.Chosen = true
	case key == "scale":
		at.Scale = p.word()
	case key == "offset":
		at.Offset = p.word()
	case key == "narrow":
		at.Narrow = uint8(min(p.word(), math.MaxUint8))
	case key == "wide":
		at.Wide = true
	case key == "atomic":
		at.Atomic = p.op()
	default:
		return false
	}
	return true
}

func (p *parser) op() ir.Op {
	name := p.take(isWord, "an op")
	op, found := opNamed(name)
	if !found {
		p.failf("%s is no op", name)
	}
	return op
}

// instAttributes takes the attributes of an instruction. It completes foreign, if in is that.
func (p *parser) instAttributes(in *ir.Inst, foreign ir.Foreign) {
	var (
		position ir.Position
		access   ir.Access
		address  ir.Address
	)
	m, kind := p.m, in.Op.Info().Imm
	in.Note = m.AddNote(p.annotations("", func(key string) bool {
		if bit := slices.Index(flagNames, key); bit >= 0 {
			in.Flags |= 1 << bit
			return true
		}
		if key == "word" {
			in.Offset = p.word()
			return true
		}
		return p.position(key, &position) || kind == ir.ImmAccess && p.memoryOperand(key, &access) ||
			kind == ir.ImmAddress && p.address(key, &address) || kind == ir.ImmForeign && p.effects(key, &foreign)
	}))
	in.Pos = m.AddPosition(position)
	switch kind {
	case ir.ImmAccess:
		in.Imm = m.AddAccess(access)
	case ir.ImmAddress:
		in.Imm = m.AddAddress(address)
	case ir.ImmForeign:
		in.Imm = m.AddForeign(foreign)
	}
}
