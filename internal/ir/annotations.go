package ir

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/spv"
)

// OperandKind says what an [Operand]'s word is.
type OperandKind uint8

// The kinds of operand.
const (
	OperandLiteral OperandKind = iota
	OperandArg                 // the next argument of the instruction; the word is 0
	OperandType
	OperandConst
	OperandGlobal
	OperandFunc
)

// Operand is one word of something that the IR carries without understanding
// it. A string is the literals that SPIR-V packs it into.
type Operand struct {
	Kind OperandKind
	Word uint32
}

// Literal returns a literal operand.
func Literal(word uint32) Operand { return Operand{OperandLiteral, word} }

// Decoration is a SPIR-V decoration that has no field or flag of its own.
type Decoration struct {
	Kind     spv.Decoration
	Operands []Operand
}

// Decorate returns a decoration whose operands are literals.
func Decorate(kind spv.Decoration, words ...uint32) Decoration {
	d := Decoration{Kind: kind}
	for _, word := range words {
		d.Operands = append(d.Operands, Literal(word))
	}
	return d
}

// Annotations are the name and the decorations of something.
type Annotations struct {
	Name        string
	Decorations []Decoration
}

// Has reports whether the decoration is present.
func (a *Annotations) Has(kind spv.Decoration) bool {
	return slices.ContainsFunc(a.Decorations, func(d Decoration) bool { return d.Kind == kind })
}

// Word returns the first operand of a decoration such as Binding or BuiltIn.
func (a *Annotations) Word(kind spv.Decoration) (word uint32, found bool) {
	for _, d := range a.Decorations {
		if d.Kind == kind && len(d.Operands) > 0 {
			return d.Operands[0].Word, true
		}
	}
	return 0, false
}

// Note names the annotations of an instruction or a constant. Most have none, which is 0.
type Note uint32

// Note returns the annotations that n names, which callers must not change.
func (m *Module) Note(n Note) *Annotations { return &m.notes[n] }

// AddNote stores annotations.
func (m *Module) AddNote(a Annotations) Note {
	if a.Name == "" && len(a.Decorations) == 0 {
		return 0
	}
	m.notes = append(m.notes, a)
	return Note(len(m.notes) - 1)
}

// Pos names a [Position]; 0 is none.
type Pos uint32

// Position is a place in the source that a module was compiled from.
type Position struct {
	File         string
	Line, Column uint32
	// The rest is for modules with full debug information, and names foreign constants.
	DebugSource, Scope, InlinedAt Const
	EndLine, EndColumn            uint32
}

func (p Position) String() string {
	if p.Column == 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Position returns the place that p names.
func (m *Module) Position(p Pos) Position { return m.positions.items[p] }

// AddPosition returns the handle of a place.
func (m *Module) AddPosition(p Position) Pos { return Pos(m.positions.intern(p, p)) }

// Source says where an instruction came from. Every pass hands it on.
type Source struct {
	Pos    Pos
	Offset uint32 // in words, in the SPIR-V that was read; 0 if there was none
}

// Error is a fault in a kernel, or something in it that a back end cannot do.
type Error struct {
	Place string // such as "blur.comp:12, function main, word 412"
	Cause string
}

func (e *Error) Error() string { return e.Place + ": " + e.Cause }

// Errorf returns an [Error] at the instruction v, or for the whole function if v is 0.
func (f *Func) Errorf(v Value, format string, args ...any) error {
	place, source := "function "+f.Name, f.Inst(v).Source
	if f.Name == "" {
		place = fmt.Sprintf("function %d", f.ID)
	}
	if at := f.Module.Position(source.Pos); at.Line != 0 {
		place = at.String() + ", " + place
	}
	if source.Offset != 0 {
		place += fmt.Sprintf(", word %d", source.Offset)
	}
	return &Error{place, fmt.Sprintf(format, args...)}
}

func appendOperands(key []byte, operands []Operand) []byte {
	key = appendWords(key, uint32(len(operands)))
	for _, o := range operands {
		key = appendWords(append(key, byte(o.Kind)), o.Word)
	}
	return key
}

func appendDecorations(key []byte, decorations []Decoration) []byte {
	for _, d := range decorations {
		key = appendOperands(appendWords(key, d.Kind), d.Operands)
	}
	return key
}
