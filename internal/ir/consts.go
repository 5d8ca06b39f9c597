package ir

import (
	"math"
	"slices"
)

// Const names a constant of a module. Equal plain constants have equal handles.
type Const uint32

// ConstKind is the form of a constant.
type ConstKind uint8

// The forms of a constant.
const (
	ConstScalar    ConstKind = iota + 1 // Bits
	ConstComposite                      // Parts, not all of them zero
	ConstZero                           // the zero of a type that is no scalar
	ConstUndef                          // zero when run; anything at all in written SPIR-V
	ConstSpec                           // a scalar that the user may override; Bits is its default
	ConstSpecOp                         // Op with Imm, applied to Parts, some of which may be overridden
	ConstString                         // Text
	ConstForeign                        // a module-level instruction, such as debug information; Imm names it
)

// ConstInfo describes a constant. A composite of specialization constants is a
// [ConstSpecOp] whose op is [OpConstruct].
type ConstInfo struct {
	Kind  ConstKind
	Op    Op
	Type  Type
	Imm   Imm
	Note  Note // its name, its SpecId and other decorations
	Bits  uint64
	Parts []Const
	Text  string
}

// IsPlain reports whether the value is known now.
func (c *ConstInfo) IsPlain() bool { return c.Kind <= ConstUndef }

type scalarKey struct {
	bits uint64
	typ  uint64
}

// Const describes c. The pointer is good until the next constant is added.
func (m *Module) Const(c Const) *ConstInfo { return &m.consts[c] }

// NumConsts bounds the handles of the module's constants.
func (m *Module) NumConsts() int { return len(m.consts) }

// NewConst adds a constant that equals no other: a specialization constant, an
// operation on them, or a foreign one.
func (m *Module) NewConst(info ConstInfo) Const {
	m.consts = append(m.consts, info)
	return Const(len(m.consts) - 1)
}

// Scalar returns the constant of a scalar type with the low bits of bits.
func (m *Module) Scalar(t Type, bits uint64) Const {
	key := scalarKey{bits & t.Mask(), uint64(t)}
	c, found := m.scalarIndex[key]
	if !found {
		c = m.NewConst(ConstInfo{Kind: ConstScalar, Type: t, Bits: key.bits})
		m.scalarIndex[key] = c
	}
	return c
}

// Float32 returns a constant of type F32.
func (m *Module) Float32(x float32) Const { return m.Scalar(F32, uint64(math.Float32bits(x))) }

// Zero returns the zero of any type.
func (m *Module) Zero(t Type) Const {
	if t.IsScalar() {
		return m.Scalar(t, 0)
	}
	return m.internConst(ConstInfo{Kind: ConstZero, Type: t})
}

// Undef returns the undefined value of any type.
func (m *Module) Undef(t Type) Const { return m.internConst(ConstInfo{Kind: ConstUndef, Type: t}) }

// Text returns the constant for a string that foreign instructions refer to.
func (m *Module) Text(text string) Const {
	return m.internConst(ConstInfo{Kind: ConstString, Text: text})
}

// Composite returns the constant with the given parts, which need not be plain.
func (m *Module) Composite(t Type, parts []Const) Const {
	switch {
	case slices.ContainsFunc(parts, func(c Const) bool { return !m.consts[c].IsPlain() }):
		return m.internConst(ConstInfo{Kind: ConstSpecOp, Op: OpConstruct, Type: t, Parts: parts})
	case slices.ContainsFunc(parts, func(c Const) bool { return !m.IsZero(c) }):
		return m.internConst(ConstInfo{Kind: ConstComposite, Type: t, Parts: parts})
	}
	return m.Zero(t)
}

// Splat returns the scalar or vector constant that has bits in every lane.
func (m *Module) Splat(t Type, bits uint64) Const {
	if t.IsScalar() {
		return m.Scalar(t, bits)
	}
	return m.Composite(t, slices.Repeat([]Const{m.Scalar(m.Elem(t), bits)}, m.Lanes(t)))
}

func (m *Module) internConst(info ConstInfo) Const {
	var room [64]byte
	key := append(appendWords(appendWords(room[:0], uint32(info.Kind), uint32(info.Type)), info.Parts...), info.Text...)
	c, found := m.constIndex[string(key)]
	if !found {
		c = m.NewConst(ConstInfo{Kind: info.Kind, Op: info.Op, Type: info.Type, Parts: slices.Clone(info.Parts), Text: info.Text})
		m.constIndex[string(key)] = c
	}
	return c
}

// ScalarBits returns the bits of c, if it is a scalar whose value is known now.
func (m *Module) ScalarBits(c Const) (bits uint64, known bool) {
	info := &m.consts[c]
	return info.Bits, info.Kind == ConstScalar
}

// IsZero reports whether every bit of c is known to be clear.
func (m *Module) IsZero(c Const) bool {
	info := &m.consts[c]
	return info.Kind == ConstZero || info.Kind == ConstScalar && info.Bits == 0
}

// ConstPart returns part i of a composite constant, or 0 if that is not a constant of its own.
func (m *Module) ConstPart(c Const, i uint32) Const {
	switch info := &m.consts[c]; {
	case !m.IsComposite(info.Type):
		return 0
	case info.Kind == ConstZero:
		return m.Zero(m.Part(info.Type, i))
	case info.Kind == ConstUndef:
		return m.Undef(m.Part(info.Type, i))
	case info.Kind == ConstComposite, info.Kind == ConstSpecOp && info.Op == OpConstruct:
		if int(i) < len(info.Parts) { // the length of an array may not be known yet
			return info.Parts[i]
		}
	}
	return 0
}

// AppendLeaves appends the leaves of a plain constant whose type is not unsized.
// It adds nothing to the module.
func (m *Module) AppendLeaves(dst []Leaf, c Const) []Leaf {
	switch info := &m.consts[c]; info.Kind {
	case ConstScalar:
		return append(dst, Leaf{Type: info.Type, Word: info.Bits})
	case ConstComposite:
		for _, part := range info.Parts {
			dst = m.AppendLeaves(dst, part)
		}
	default:
		var room [16]Type
		for _, t := range m.AppendLeafTypes(room[:0], info.Type) {
			dst = append(dst, Leaf{Type: t})
		}
	}
	return dst
}

// FromLeaves returns the constant of type t whose leaves begin the list.
func (m *Module) FromLeaves(t Type, leaves []Leaf) Const {
	if t.IsScalar() {
		return m.Scalar(t, leaves[0].Word)
	}
	if m.Leaves(t) == 0 {
		return m.Zero(t)
	}
	n, _ := m.NumParts(t)
	parts := make([]Const, n)
	for i := range parts {
		part := m.Part(t, uint32(i))
		parts[i], leaves = m.FromLeaves(part, leaves), leaves[m.Leaves(part):]
	}
	return m.Composite(t, parts)
}

// Freeze gives specialization constants their values for good. It asks value
// about each one, operations too, in an order that has parts first; an answer of
// 0 leaves that one as it is. Array lengths and the functions' operands follow.
func (m *Module) Freeze(value func(Const) Const) {
	frozen := map[Const]Const{}
	for c := range Const(len(m.consts)) {
		if kind := m.consts[c].Kind; kind != ConstSpec && kind != ConstSpecOp {
			continue
		}
		if plain := value(c); plain != 0 {
			m.consts[c], frozen[c] = m.consts[plain], plain
		}
	}
	if len(frozen) == 0 {
		return
	}
	m.recountLeaves()
	for f := range m.Funcs() {
		for v := range Value(f.NumValues()) {
			if plain, found := frozen[f.ConstOf(v)]; found {
				delete(f.consts, f.ConstOf(v))
				f.Replace(v, f.Const(plain))
			}
		}
	}
}
