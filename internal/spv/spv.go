// Package spv holds SPIR-V's vocabulary: opcodes, enumerations and the operands
// of each instruction, in tables generated from Khronos's grammar.
//
// To regenerate them, point SPIRV_GRAMMAR at the spirv/unified1 folder of an
// installed spirv-headers package and run go generate.
package spv

//go:generate go run ./gen $SPIRV_GRAMMAR

import (
	"cmp"
	"fmt"
	"slices"
)

// Magic is the first word of every module.
const Magic = 0x07230203

// Op is an opcode.
type Op uint16

// Class is the chapter of the specification that an instruction belongs to.
type Class uint8

// Kind is the kind of an operand.
type Kind uint8

// Category says how the words of an operand are read.
type Category uint8

// The categories of operand kinds.
const (
	CategoryID        Category = iota // one word that names a result
	CategoryLiteral                   // a number or a string
	CategoryValueEnum                 // one enumerant, then its parameters
	CategoryBitEnum                   // a mask, then the parameters of each set bit, lowest first
	CategoryComposite                 // one operand of each of the kind's bases
)

// Quantifier says how often an operand appears.
type Quantifier uint8

// The quantifiers.
const (
	Once Quantifier = iota
	Optional
	Repeated
)

// Operand is one entry of an instruction's or an enumerant's operand list.
type Operand struct {
	Kind       Kind
	Quantifier Quantifier
}

// Instruction is the grammar of one opcode.
type Instruction struct {
	Op       Op
	Class    Class
	Name     string
	Operands []Operand // the result type and the result come first, where there are any
}

// HasType reports whether the first operand is a result type.
func (in *Instruction) HasType() bool {
	return len(in.Operands) > 0 && in.Operands[0].Kind == KindIDResultType
}

// HasResult reports whether the instruction defines an id.
func (in *Instruction) HasResult() bool {
	return in.HasType() || len(in.Operands) > 0 && in.Operands[0].Kind == KindIDResult
}

// Grammar returns the grammar of op, or nil if op is newer than the tables.
func (op Op) Grammar() *Instruction {
	if int(op) < len(coreIndex) {
		if at := coreIndex[op]; at != 0 {
			return &instructions[at-1]
		}
		return nil
	}
	at, found := slices.BinarySearchFunc(instructions[:], op, func(in Instruction, op Op) int { return cmp.Compare(in.Op, op) })
	if !found {
		return nil
	}
	return &instructions[at]
}

func (op Op) String() string {
	if in := op.Grammar(); in != nil {
		return in.Name
	}
	return fmt.Sprintf("opcode %d", uint16(op))
}

// OpNamed returns the opcode with a name such as "OpLoad".
func OpNamed(name string) (Op, bool) {
	for i := range instructions {
		if instructions[i].Name == name {
			return instructions[i].Op, true
		}
	}
	return 0, false
}

// Enumerant is one value, or one bit, of an enumeration.
type Enumerant struct {
	Value      uint32
	Name       string
	Parameters []Operand
}

type kindInfo struct {
	name       string
	category   Category
	bases      []Kind
	enumerants []Enumerant // sorted by value
}

func (k Kind) String() string { return kinds[k].name }

// Category says how an operand of this kind is read.
func (k Kind) Category() Category { return kinds[k].category }

// Bases returns the parts of a composite kind.
func (k Kind) Bases() []Kind { return kinds[k].bases }

// Enumerant returns the enumerant with the value, or nil if the tables have none.
func (k Kind) Enumerant(value uint32) *Enumerant {
	return findEnumerant(kinds[k].enumerants, value)
}

// EnumerantNamed returns the enumerant with the name, or nil.
func (k Kind) EnumerantNamed(name string) *Enumerant {
	all := kinds[k].enumerants
	if at := slices.IndexFunc(all, func(e Enumerant) bool { return e.Name == name }); at >= 0 {
		return &all[at]
	}
	return nil
}

func findEnumerant(all []Enumerant, value uint32) *Enumerant {
	at, found := slices.BinarySearchFunc(all, value, func(e Enumerant, v uint32) int { return cmp.Compare(e.Value, v) })
	if !found {
		return nil
	}
	return &all[at]
}

// nameOf gives an enumerant's name, or its number where it has none.
func nameOf(all []Enumerant, value uint32) string {
	if e := findEnumerant(all, value); e != nil {
		return e.Name
	}
	return fmt.Sprint(value)
}
