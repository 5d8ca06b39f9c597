package ir

// The rules for the types of ops that compute a value from values. They serve
// instructions and specialization constants alike.

import (
	"cmp"
	"slices"
)

// typeRules holds the operation that is being checked.
type typeRules struct {
	m     *Module
	in    Inst
	args  []Type
	alike map[[2]Type]bool // pairs that are known to differ only in layout
}

// first returns the first fault. Every check in the list has run, so none may rely on another.
func first(faults ...fault) fault { return cmp.Or(faults...) }

func (r *typeRules) name(t Type) string { return r.m.TypeName(t) }

// isValueType reports whether t is neither void nor holds a runtime array.
func (r *typeRules) isValueType(t Type) bool {
	if t == Void || !r.m.hasType(t) {
		return false
	}
	for info := r.m.types[t]; info.leaves == Unsized; {
		switch info.Kind {
		case KindStruct:
			info = r.m.types[info.Members[len(info.Members)-1].Type]
		case KindArray:
			info = r.m.types[info.Elem]
		default:
			return false
		}
	}
	return true
}

func (r *typeRules) isVectorOf(t Type, lanes int, scalar Type) bool {
	return r.m.Kind(t) == KindVector && r.m.Lanes(t) == lanes && r.m.Elem(t) == scalar
}

// lanesOf returns the scalar and the lanes of a scalar or a vector, and otherwise Void.
func (r *typeRules) lanesOf(t Type) (scalar Type, lanes int) {
	if t.IsScalar() {
		return t, 1
	}
	if info := r.m.types[t]; info.Kind == KindVector {
		return info.Elem, int(info.Count)
	}
	return Void, 0
}

func (r *typeRules) hasImmediate() bool {
	switch m, imm := r.m, int(r.in.Imm); r.in.Op.Info().Imm {
	case ImmNone:
		return imm == 0
	case ImmPath:
		return imm < len(m.paths.items)
	case ImmAccess:
		return imm < len(m.accesses.items)
	case ImmForeign:
		return imm < len(m.foreigns.items)
	case ImmAddress:
		return imm < len(m.addresses.items)
	}
	return true
}

func (r *typeRules) count(n int) fault {
	if len(r.args) != n {
		return faultf("it has %d arguments, not %d", len(r.args), n)
	}
	return ""
}

func (r *typeRules) argIs(i int, t Type) fault {
	if r.args[i] != t {
		return faultf("argument %d is %s, not %s", i, r.name(r.args[i]), r.name(t))
	}
	return ""
}

func (r *typeRules) argMust(i int, holds bool, be string) fault {
	if !holds {
		return faultf("argument %d is %s, not %s", i, r.name(r.args[i]), be)
	}
	return ""
}

func (r *typeRules) resultIs(t Type) fault {
	if r.in.Type != t {
		return faultf("the result is %s, not %s", r.name(r.in.Type), r.name(t))
	}
	return ""
}

func (r *typeRules) resultMust(holds bool, be string) fault {
	if !holds {
		return faultf("the result is %s, not %s", r.name(r.in.Type), be)
	}
	return ""
}

// takes checks that the arguments have just these types.
func (r *typeRules) takes(types ...Type) fault {
	why := r.count(len(types))
	for i := 0; why == "" && i < len(types); i++ {
		why = r.argIs(i, types[i])
	}
	return why
}

// fit is the fault, unless the rule holds, of types that are wrong only together.
func (r *typeRules) fit(holds bool) fault {
	if holds {
		return ""
	}
	from := ""
	for i, t := range r.args {
		if i > 0 {
			from += ", "
		}
		from += r.name(t)
	}
	return faultf("it cannot make %s from %s", r.name(r.in.Type), from)
}

// arity counts the arguments of the computing ops that have no signature, OpConstruct aside.
func arity(op Op) int {
	switch op {
	case OpInsertDynamic, OpSelect:
		return 3
	case OpInsert, OpShuffle, OpExtractDynamic, OpAddCarry, OpSubBorrow, OpUMulExtended, OpSMulExtended,
		OpScale, OpCross, OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, OpOuterProduct:
		return 2
	}
	return 1
}

func (r *typeRules) computation() fault {
	op := r.in.Op
	if r.in.Type == Void || slices.Contains(r.args, Void) {
		return "neither its result nor an argument can be void"
	}
	if signature := op.Info().Signature; signature != nil {
		if op >= OpSin && op <= OpPow && r.m.ScalarOf(r.in.Type) == F64 {
			return "it is defined only for 16-bit and 32-bit floats"
		}
		return r.patterns(signature)
	}
	if op == OpConstruct {
		return r.construct()
	}
	switch why := r.count(arity(op)); {
	case why != "":
		return why
	case op <= OpBitcast:
		return r.composite()
	case op <= OpFrexp:
		return r.pair()
	case op <= OpUnpackHalf2x16:
		return r.packing()
	}
	return r.fit(r.isLinearAlgebra())
}

var patternNames = [...]string{
	SameInt: "integers", SameBits: "integers or booleans", SameFloat: "floats", AnyInt: "integers", AnyFloat: "floats",
	Bools: "booleans", OneInt: "a scalar integer", OneBool: "a scalar boolean", FloatScalar: "a scalar float",
}

func (p Pattern) isScalar() bool { return p >= OneInt }
func (p Pattern) isShared() bool { return p <= SameFloat || p == FloatScalar }

func (p Pattern) admits(scalar Type) bool {
	switch p {
	case SameInt, AnyInt, OneInt:
		return scalar.IsInt()
	case SameBits:
		return scalar.IsInt() || scalar == Bool
	case Bools, OneBool:
		return scalar == Bool
	}
	return scalar.IsFloat()
}

func (r *typeRules) patterns(signature []Pattern) fault {
	if why := r.count(len(signature) - 1); why != "" {
		return why
	}
	width, lanes, agree := uint(0), 0, true
	for i, p := range signature {
		t := r.in.Type
		if i > 0 {
			t = r.args[i-1]
		}
		scalar, n := r.lanesOf(t)
		if !p.admits(scalar) || p.isScalar() && n != 1 {
			if i == 0 {
				return r.resultMust(false, patternNames[p])
			}
			return r.argMust(i-1, false, patternNames[p])
		}
		if p.isShared() {
			agree, width = agree && (width == 0 || width == scalar.Bits()), scalar.Bits()
		}
		if !p.isScalar() {
			agree, lanes = agree && (lanes == 0 || lanes == n), n
		}
	}
	return r.fit(agree)
}

func (r *typeRules) composite() fault {
	m, t, a := r.m, r.in.Type, r.args
	isVector := m.Kind(a[0]) == KindVector
	switch r.in.Op {
	case OpCopy:
		return r.resultIs(a[0])
	case OpCopyLogical:
		return r.fit(r.logicallyMatch(t, a[0]))
	case OpExtract, OpInsert:
		return r.path()
	case OpShuffle:
		return r.shuffle()
	case OpExtractDynamic:
		return r.fit(isVector && t == m.Elem(a[0]) && a[1].IsInt())
	case OpInsertDynamic:
		return r.fit(isVector && t == a[0] && a[1] == m.Elem(t) && a[2].IsInt())
	case OpSelect:
		return first(r.argMust(0, a[0] == Bool || r.isVectorOf(a[0], m.Lanes(t), Bool), "one boolean, or one for each lane"),
			r.argIs(1, t), r.argIs(2, t))
	}
	to, toLanes := r.lanesOf(t)
	from, fromLanes := r.lanesOf(a[0])
	return r.fit(to > Bool && from > Bool && to.Bits()*uint(toLanes) == from.Bits()*uint(fromLanes))
}

func (r *typeRules) construct() fault {
	if r.m.Kind(r.in.Type) != KindVector {
		return r.parts()
	}
	left := r.m.Lanes(r.in.Type)
	for _, t := range r.args {
		scalar, lanes := r.lanesOf(t)
		if left -= lanes; scalar != r.m.Elem(r.in.Type) {
			return r.fit(false)
		}
	}
	return r.fit(left == 0)
}

// parts checks that the arguments are the parts of the result, one by one.
func (r *typeRules) parts() fault {
	t := r.in.Type
	if !r.m.IsComposite(t) {
		return r.resultMust(false, "a composite")
	}
	if n, known := r.m.NumParts(t); known && n != uint64(len(r.args)) {
		return faultf("%s has %d parts, not %d", r.name(t), n, len(r.args))
	}
	for i, arg := range r.args {
		if want := r.m.Part(t, uint32(i)); arg != want {
			return faultf("part %d is %s, not %s", i, r.name(arg), r.name(want))
		}
	}
	return ""
}

func (r *typeRules) path() fault {
	t := r.args[0]
	for _, i := range r.m.Path(r.in.Imm) {
		if n, known := r.m.NumParts(t); !r.m.IsComposite(t) || known && uint64(i) >= n {
			return faultf("%s has no part %d", r.name(t), i)
		}
		t = r.m.Part(t, i)
	}
	if r.in.Op == OpExtract {
		return r.resultIs(t)
	}
	return first(r.argIs(1, t), r.resultIs(r.args[0]))
}

func (r *typeRules) shuffle() fault {
	m, a, lanes := r.m, r.args, r.m.Path(r.in.Imm)
	scalar := m.Elem(a[0])
	if m.Kind(a[0]) != KindVector || !r.isVectorOf(a[1], m.Lanes(a[1]), scalar) || !r.isVectorOf(r.in.Type, len(lanes), scalar) {
		return r.fit(false) + faultf(" with %d indices", len(lanes))
	}
	for _, lane := range lanes {
		if lane != NoLane && lane >= uint32(m.Lanes(a[0])+m.Lanes(a[1])) {
			return faultf("its arguments have no lane %d", lane)
		}
	}
	return ""
}

func (r *typeRules) logicallyMatch(a, b Type) bool {
	if a == b || r.alike[[2]Type{a, b}] {
		return true
	}
	x, y, match := r.m.types[a], r.m.types[b], false
	switch {
	case x.Kind == KindArray && y.Kind == KindArray:
		n, knownN := r.m.NumParts(a)
		k, knownK := r.m.NumParts(b)
		match = (x.Length == y.Length || knownN && knownK && n == k) && r.logicallyMatch(x.Elem, y.Elem)
	case x.Kind == KindStruct && y.Kind == KindStruct:
		match = slices.EqualFunc(x.Members, y.Members, func(p, q Member) bool { return r.logicallyMatch(p.Type, q.Type) })
	}
	if r.alike == nil {
		r.alike = map[[2]Type]bool{}
	}
	r.alike[[2]Type{a, b}] = match // types share parts, so without this the walk could be exponential
	return match
}

// pair checks an op that gives a struct of two.
func (r *typeRules) pair() fault {
	members := r.m.Type(r.in.Type).Members
	if len(members) != 2 {
		return r.resultMust(false, "a struct of two members")
	}
	low, high := members[0].Type, members[1].Type
	scalar, lanes := r.lanesOf(low)
	isInts := func(t Type, sameWidth bool) bool {
		s, n := r.lanesOf(t)
		return s.IsInt() && n == lanes && (!sameWidth || s.Bits() == scalar.Bits())
	}
	switch r.in.Op {
	case OpModf:
		return r.fit(scalar.IsFloat() && r.args[0] == low && high == low)
	case OpFrexp:
		return r.fit(scalar.IsFloat() && r.args[0] == low && isInts(high, false))
	}
	return r.fit(scalar.IsInt() && isInts(high, true) && isInts(r.args[0], true) && isInts(r.args[1], true))
}

func isWord(t Type) bool { return t == U32 || t == I32 }

func (r *typeRules) packing() fault {
	word, vector, lanes := r.in.Type, r.args[0], 2
	if r.in.Op >= OpUnpackSnorm4x8 {
		word, vector = vector, word
	}
	switch r.in.Op {
	case OpPackSnorm4x8, OpPackUnorm4x8, OpUnpackSnorm4x8, OpUnpackUnorm4x8:
		lanes = 4
	}
	return r.fit(isWord(word) && r.isVectorOf(vector, lanes, F32))
}

// shape is the size of a matrix. A vector is one column.
type shape struct{ columns, rows int }

// shapeOf gives the zero shape for all but scalars, vectors and matrices of the given scalar.
func (r *typeRules) shapeOf(t, scalar Type) shape {
	columns := 1
	if info := r.m.types[t]; info.Kind == KindMatrix {
		columns, t = int(info.Count), info.Elem
	}
	if s, rows := r.lanesOf(t); s == scalar {
		return shape{columns, rows}
	}
	return shape{}
}

func (s shape) isVector() bool { return s.columns == 1 && s.rows > 1 }
func (s shape) isMatrix() bool { return s.columns > 1 }

func (r *typeRules) isLinearAlgebra() bool {
	scalar := r.m.ScalarOf(r.in.Type)
	if !scalar.IsFloat() {
		return false
	}
	out, a, b := r.shapeOf(r.in.Type, scalar), r.shapeOf(r.args[0], scalar), r.shapeOf(r.args[len(r.args)-1], scalar)
	switch r.in.Op {
	case OpScale:
		return a == out && b == shape{1, 1}
	case OpCross:
		return out == shape{1, 3} && a == out && b == out
	case OpVectorTimesMatrix:
		return a.isVector() && b.isMatrix() && a.rows == b.rows && out == shape{1, b.columns}
	case OpMatrixTimesVector:
		return a.isMatrix() && b == shape{1, a.columns} && out == shape{1, a.rows}
	case OpMatrixTimesMatrix:
		return a.isMatrix() && b.isMatrix() && a.columns == b.rows && out == shape{b.columns, a.rows}
	case OpOuterProduct:
		return a.isVector() && b.isVector() && out == shape{b.rows, a.rows}
	case OpTranspose:
		return a.isMatrix() && out == shape{a.rows, a.columns}
	case OpDeterminant:
		return a.isMatrix() && a.columns == a.rows && out == shape{1, 1}
	case OpMatrixInverse:
		return a.isMatrix() && a.columns == a.rows && out == a
	}
	return false
}
