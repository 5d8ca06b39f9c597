// Specialization gives constants the values that the user chose, evaluates the
// operations on them, and checks what depended on them: an array's length, the
// constant paths into that array, and the size of a workgroup.

package opt

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// specializeMaxLength bounds the length of an array, so that a signed index reaches all of it.
const specializeMaxLength = math.MaxInt32

// Specialize freezes the specialization constants whose SpecId is a key of values,
// and with freezeRest all others at their defaults. As in Vulkan, an id that the
// module lacks is ignored. After an error the module is of no further use.
func Specialize(m *ir.Module, values map[uint32]uint64, freezeRest bool) error {
	s := specializer{Module: m, values: values, freezeRest: freezeRest, frozen: make([]ir.Const, m.NumConsts())}
	m.Freeze(s.freeze)
	if s.err != nil || !s.changed {
		return s.err
	}
	m.Kept = slices.DeleteFunc(m.Kept, s.wasFrozen)
	for f := range m.Funcs() {
		f.Sweep()
	}
	for _, check := range [...]func() error{s.checkLengths, s.checkConsts, s.checkFuncs, s.checkWorkgroups} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// SetSpecDefaults changes the default value of the specialization constants whose
// SpecId is a key of values. They can still be overridden.
func SetSpecDefaults(m *ir.Module, values map[uint32]uint64) {
	for c := range ir.Const(m.NumConsts()) {
		if bits, found := specializeChoice(m, c, values); found {
			m.Const(c).Bits = bits
		}
	}
}

// specializeChoice returns the bits that values asks c to have.
func specializeChoice(m *ir.Module, c ir.Const, values map[uint32]uint64) (bits uint64, found bool) {
	info := m.Const(c)
	id, numbered := m.Note(info.Note).Word(spv.DecorationSpecId)
	if info.Kind != ir.ConstSpec || !numbered {
		return 0, false
	}
	bits, found = values[id]
	if info.Type == ir.Bool {
		bits = min(bits, 1)
	}
	return bits & info.Type.Mask(), found
}

type specializer struct {
	*ir.Module
	values     map[uint32]uint64
	freezeRest bool
	frozen     []ir.Const // what each constant became, or 0
	names      map[ir.Const]string
	changed    bool
	err        error
}

func (s *specializer) freeze(c ir.Const) ir.Const {
	info := *s.Const(c)
	bits, chosen := specializeChoice(s.Module, c, s.values)
	switch {
	case chosen:
		s.frozen[c] = s.Scalar(info.Type, bits)
	case info.Kind == ir.ConstSpecOp:
		s.frozen[c] = s.evaluate(info)
	case s.freezeRest:
		s.frozen[c] = s.Scalar(info.Type, info.Bits)
	}
	if s.frozen[c] != 0 {
		s.changed = true
		s.rememberName(c, info)
	}
	return s.frozen[c]
}

// rememberName keeps what an error may call c, since freezing drops its note.
func (s *specializer) rememberName(c ir.Const, info ir.ConstInfo) {
	note := s.Note(info.Note)
	id, numbered := note.Word(spv.DecorationSpecId)
	if !numbered {
		return
	}
	if s.names == nil {
		s.names = map[ir.Const]string{}
	}
	s.names[c] = fmt.Sprintf("specialization constant %d", id)
	if note.Name != "" {
		s.names[c] += " (" + note.Name + ")"
	}
}

func (s *specializer) name(c ir.Const) string {
	if name, found := s.names[c]; found {
		return name
	}
	return "specialization"
}

// evaluate returns the value of an operation on constants, or 0 while it is unknown.
func (s *specializer) evaluate(info ir.ConstInfo) ir.Const {
	parts := make([]ir.Const, len(info.Parts))
	for i, part := range info.Parts {
		if !s.Const(part).IsPlain() {
			return 0
		}
		if parts[i] = part; s.frozen[part] != 0 {
			parts[i] = s.frozen[part]
		}
	}
	if s.err == nil {
		s.err = s.checkOperation(&info)
	}
	switch {
	case s.err != nil:
		return 0
	case info.Op == ir.OpConstruct && !s.IsComposite(info.Type):
		return 0 // a foreign type, such as a cooperative matrix
	}
	return s.Fold(ir.Inst{Op: info.Op, Type: info.Type, Imm: info.Imm}, parts)
}

func (s *specializer) checkOperation(info *ir.ConstInfo) error {
	var cause string
	switch {
	case info.Kind == ir.ConstComposite, info.Op == ir.OpConstruct:
		cause = s.misfitParts(info.Type, len(info.Parts))
	case info.Op == ir.OpExtract, info.Op == ir.OpInsert:
		cause = s.misfitPath(s.Const(info.Parts[0]).Type, s.Path(info.Imm))
	}
	if cause != "" {
		return &ir.Error{Place: "a constant", Cause: cause}
	}
	return nil
}

// misfitParts says why n parts no longer make a value of type t, or is empty.
func (s *specializer) misfitParts(t ir.Type, n int) string {
	if length, known := s.NumParts(t); known && s.Kind(t) == ir.KindArray && length != uint64(n) {
		return fmt.Sprintf("%d elements are given for an array whose length %s makes %d", n, s.name(s.Type(t).Length), length)
	}
	return ""
}

// misfitPath says why path no longer lies inside a value of type t, or is empty.
func (s *specializer) misfitPath(t ir.Type, path []uint32) string {
	for _, i := range path {
		if length, known := s.NumParts(t); known && uint64(i) >= length {
			return fmt.Sprintf("index %d is outside an array whose length %s makes %d", i, s.name(s.Type(t).Length), length)
		}
		if !s.IsComposite(t) {
			break
		}
		t = s.Part(t, i)
	}
	return ""
}

func (s *specializer) wasFrozen(c ir.Const) bool { return int(c) < len(s.frozen) && s.frozen[c] != 0 }

func (s *specializer) checkLengths() error {
	for t := range ir.Type(s.NumTypes()) {
		info := s.Type(t)
		if info.Kind != ir.KindArray || !s.wasFrozen(info.Length) {
			continue
		}
		length := s.Const(info.Length)
		if length.Bits != 0 && length.Bits <= specializeMaxLength && !specializeIsNegative(length) {
			continue
		}
		shown := fmt.Sprint(length.Bits)
		if specializeIsNegative(length) {
			shown = fmt.Sprintf("-%d", -length.Bits&length.Type.Mask())
		}
		return fmt.Errorf("%s makes the length of an array %s; it must be from 1 to %d", s.name(info.Length), shown, specializeMaxLength)
	}
	return nil
}

func specializeIsNegative(c *ir.ConstInfo) bool {
	return c.Type.IsSigned() && c.Bits>>(c.Type.Bits()-1) != 0
}

func (s *specializer) checkConsts() error {
	for c := range ir.Const(s.NumConsts()) {
		if err := s.checkOperation(s.Const(c)); err != nil {
			return err
		}
	}
	return nil
}

func (s *specializer) checkFuncs() error {
	for f := range s.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			var cause string
			switch f.Op(v) {
			case ir.OpConstruct:
				cause = s.misfitParts(f.Type(v), len(f.Args(v)))
			case ir.OpExtract, ir.OpInsert:
				cause = s.misfitPath(f.Type(f.Arg(v, 0)), f.Path(v))
			case ir.OpCopyLogical:
				if from, to := s.Leaves(f.Type(f.Arg(v, 0))), s.Leaves(f.Type(v)); from != to && max(from, to) != ir.Unsized {
					cause = "specialization makes the two sides of a copy differ in length"
				}
			}
			if cause != "" {
				return f.Errorf(v, "%s", cause)
			}
		}
	}
	return nil
}

func (s *specializer) checkWorkgroups() error {
	for _, e := range s.EntryPoints {
		if size, known := s.LocalSize(e); known && (min(size[0], size[1], size[2]) == 0 || max(size[0], size[1], size[2]) > math.MaxInt32) {
			return fmt.Errorf("specialization makes the workgroup of entry point %s %d by %d by %d; each side must be at least 1",
				e.Name, int32(size[0]), int32(size[1]), int32(size[2]))
		}
	}
	return nil
}
