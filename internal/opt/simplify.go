// Simplification of values, in one sweep in dominance order: constant folding, copy
// propagation, redundant phis, and the algebraic rules of the files beside this one.
//
// An instruction's operands are in their final form when the sweep reaches it, so a
// rule looks only at the instruction and at what made its operands. No rule leaves
// more instructions than it found. Uses are counted as the sweep goes, and what
// loses its last use is removed at once, so that the counts stay tight.

package opt

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// simplifyRule rewrites the current instruction and reports whether it did.
type simplifyRule struct {
	// law says what it does. The tests build their inputs from the left side, in which
	// "op" is the op that the rule is listed under, c and d are constants, and so are numbers.
	law   string
	apply func(s *simplifier) bool
}

// simplifyRules lists rules by the op that they start from.
type simplifyRules [ir.NumOps][]simplifyRule

// simplifyRetries bounds how often one instruction is rewritten.
const simplifyRetries = 8

type simplifier struct {
	*unit
	groups  []*simplifyRules
	ruled   [ir.NumOps]uint16          // what groupsWith has found
	fired   func(ir.Op, *simplifyRule) // for the tests, or nil
	floats  floatRules
	uses    []uint32 // by value
	changed change
	added   []simplifyAddition // to the current block
	scratch []ir.Value
	unused  []ir.Value
	consts  []ir.Const

	// The current instruction. Of a commutative op, rules see both orders, but a constant only as y.
	v       ir.Value
	in      ir.Inst
	x, y, z ir.Value
	scalar  ir.Type // of x
}

// simplifyAddition is a new instruction, and the one that it goes before.
type simplifyAddition struct{ value, before ir.Value }

// floatRules says how much may be assumed about floats.
type floatRules uint8

const (
	floatsUnknown floatRules = iota // the device rounds or flushes in a way that the op table does not
	floatsExact
	floatsFast
)

func (u *unit) floatRules() floatRules {
	rules := floatsExact
	if u.FastMath {
		rules = floatsFast
	}
	for _, c := range u.Module.Capabilities {
		switch c {
		case spv.CapabilityDenormFlushToZero, spv.CapabilityRoundingModeRTZ:
			if u.Target == TargetSPIRV {
				return floatsUnknown
			}
			rules = floatsExact
		case spv.CapabilityDenormPreserve, spv.CapabilitySignedZeroInfNanPreserve, spv.CapabilityRoundingModeRTE, spv.CapabilityFloatControls2:
			rules = floatsExact
		}
	}
	return rules
}

func simplify(u *unit) change { return newSimplifier(u).run() }

func newSimplifier(u *unit) *simplifier {
	s := &u.work().simplifier
	*s = simplifier{unit: u, floats: u.floatRules(), groups: s.groups[:0], scratch: s.scratch, unused: s.unused[:0], consts: s.consts}
	s.groups = append(s.groups, &integerRules, &logicRules, &selectRules, &compositeRules, &matrixRules, &accessRules)
	if s.floats != floatsUnknown {
		s.groups = append(s.groups, &exactFloatRules)
	}
	if s.floats == floatsFast {
		s.groups = append(s.groups, &fastFloatRules)
	}
	return s
}

func (s *simplifier) run() change {
	s.splitStructPhis()
	s.removePhiCycles()
	s.countUses()
	order := s.Dominators().ReversePostorder()
	for _, b := range order {
		s.visitBlock(s.Block(b))
	}
	if s.changed == unchanged {
		return unchanged
	}
	for _, b := range order { // what comes round a loop is only known now
		for _, phi := range s.Block(b).Phis {
			s.visitPhi(phi)
		}
	}
	s.Sweep()
	return s.changed
}

func (s *simplifier) countUses() {
	s.uses = s.work().words.Make(s.NumValues() + 32)[:s.NumValues()]
	for _, info := range s.Blocks() {
		for v := range info.All() {
			for _, arg := range s.Args(v) {
				s.uses[arg]++
			}
		}
	}
}

func (s *simplifier) visitBlock(info *ir.BlockInfo) {
	for _, phi := range info.Phis {
		s.visitPhi(phi)
	}
	for _, v := range info.Insts {
		s.visit(v)
	}
	s.visit(info.Term)
	if len(s.added) == 0 {
		return
	}
	insts := make([]ir.Value, 0, len(info.Insts)+len(s.added))
	for _, v := range info.Insts {
		for ; len(s.added) > 0 && s.added[0].before == v; s.added = s.added[1:] {
			insts = append(insts, s.added[0].value)
		}
		insts = append(insts, v)
	}
	info.Insts = insts
}

func (s *simplifier) visit(v ir.Value) {
	for range simplifyRetries {
		if s.Op(v) == ir.OpNone || s.isDecorated(s.Inst(v)) {
			return
		}
		s.focus(v)
		if !s.foldCurrent() && !s.skipSignCasts() && !s.applyRules() {
			return
		}
		s.changed = changedValues
	}
}

func (s *simplifier) focus(v ir.Value) {
	s.v, s.in = v, s.Inst(v)
	args := s.Args(v)
	s.x, s.y, s.z = argOrNone(args, 0), argOrNone(args, 1), argOrNone(args, 2)
	if s.in.Op.Is(ir.Commutative) && s.ConstOf(s.x) != 0 && s.ConstOf(s.y) == 0 {
		s.x, s.y = s.y, s.x
		s.SetArg(v, 0, s.x)
		s.SetArg(v, 1, s.y)
		s.changed = changedValues
	}
	s.scalar = s.Module.ScalarOf(s.Type(s.x))
}

func argOrNone(args []ir.Value, i int) ir.Value {
	if i < len(args) {
		return args[i]
	}
	return 0
}

func (s *simplifier) applyRules() bool {
	if s.applyRulesInOrder() {
		return true
	}
	if !s.in.Op.Is(ir.Commutative) || s.ConstOf(s.y) != 0 {
		return false
	}
	s.x, s.y = s.y, s.x
	return s.applyRulesInOrder()
}

// groupsWith has a bit for each group that has rules for op.
func (s *simplifier) groupsWith(op ir.Op) uint16 {
	const known = 1 << 15
	if s.ruled[op] == 0 {
		s.ruled[op] = known
		for i, group := range s.groups {
			if len(group[op]) > 0 {
				s.ruled[op] |= 1 << i
			}
		}
	}
	return s.ruled[op] &^ known
}

func (s *simplifier) applyRulesInOrder() bool {
	op := s.in.Op
	for groups := s.groupsWith(op); groups != 0; groups &= groups - 1 {
		rules := s.groups[bits.TrailingZeros16(groups)][op]
		for i := range rules {
			if rule := &rules[i]; rule.apply(s) {
				if s.fired != nil {
					s.fired(op, rule)
				}
				return true
			}
		}
	}
	return false
}

func (s *simplifier) foldCurrent() bool {
	if s.ConstOf(s.x) == 0 {
		return false
	}
	c := s.foldValues(s.in, s.Args(s.v)...)
	return c != 0 && s.become(c)
}

// foldValues returns what an instruction gives if its arguments are constants, or 0.
func (s *simplifier) foldValues(in ir.Inst, args ...ir.Value) ir.Value {
	s.consts = s.consts[:0]
	for _, arg := range args {
		c := s.ConstOf(arg)
		if c == 0 {
			return 0
		}
		s.consts = append(s.consts, c)
	}
	if c := s.foldConsts(in, s.consts, s.floats); c != 0 {
		return s.Const(c)
	}
	return 0
}

// foldConsts is [ir.Module.Fold] within what the target can say and would compute.
func (u *unit) foldConsts(in ir.Inst, args []ir.Const, floats floatRules) ir.Const {
	m := u.Module
	if !in.Op.Computes() || !u.hasValuesOf(in.Type) {
		return 0
	}
	if floats == floatsUnknown && in.Op > ir.OpBitcast && (m.ScalarOf(in.Type).IsFloat() || m.ScalarOf(m.Const(args[0]).Type).IsFloat()) {
		return 0
	}
	return m.Fold(in, args)
}

// hasValuesOf reports whether the target has constants and operations of a type.
// A module may have narrow types only to load, convert and store them.
func (u *unit) hasValuesOf(t ir.Type) bool {
	if u.Target != TargetSPIRV {
		return true
	}
	switch m := u.Module; m.ScalarOf(t) {
	case ir.U8, ir.I8:
		return m.Has(spv.CapabilityInt8)
	case ir.U16, ir.I16:
		return m.Has(spv.CapabilityInt16)
	case ir.F16:
		return m.Has(spv.CapabilityFloat16)
	}
	return true
}
