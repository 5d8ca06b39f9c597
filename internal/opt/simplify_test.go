package opt

// Tests each rule by evaluating both sides. Inputs are made from the left side of
// the rule's own law, with random types, constants and immediates, so a new rule
// is tested as soon as it is listed, and fails here if nothing makes it fire.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spv"
)

// lawTerm is a parsed side of a law: a variable, a number, or one of some ops with operands.
type lawTerm struct {
	names    []string
	operands []lawTerm
}

func parseLawTerm(text string) (term lawTerm, rest string) {
	end := strings.IndexAny(text, "(), ")
	term.names, rest = strings.Split(text[:end], "|"), text[end:]
	if rest[0] != '(' {
		return term, rest
	}
	for rest[0] != ')' {
		var operand lawTerm
		operand, rest = parseLawTerm(strings.TrimLeft(rest[1:], " "))
		term.operands = append(term.operands, operand)
	}
	return term, rest[1:]
}

// lawBuilder makes a function that returns one instance of a term.
type lawBuilder struct {
	ir.Builder
	random *rand.Rand
	op     ir.Op // what "op" stands for
	named  map[string]ir.Value
	tame   bool // floats are small and finite, so that fast math stays close
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (b *lawBuilder) scalarFor(p ir.Pattern) ir.Type {
	switch p {
	case ir.SameInt, ir.AnyInt, ir.OneInt:
		return pick(b.random, ir.U8, ir.I8, ir.U16, ir.I16, ir.U32, ir.U32, ir.I32, ir.I32, ir.U64, ir.I64)
	case ir.SameBits:
		return pick(b.random, ir.Bool, b.scalarFor(ir.SameInt))
	case ir.Bools, ir.OneBool:
		return ir.Bool
	}
	return pick(b.random, ir.F16, ir.F32, ir.F64)
}

func (b *lawBuilder) anyScalar() ir.Type {
	return b.scalarFor(pick(b.random, ir.SameBits, ir.SameInt, ir.SameFloat))
}

func (b *lawBuilder) vectorOf(scalar ir.Type) ir.Type {
	return b.Module.Vector(scalar, 2+b.random.IntN(3))
}

func (b *lawBuilder) matrixOf(column ir.Type, count int) ir.Type {
	return b.Module.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: column, Count: uint32(count)})
}

func (b *lawBuilder) otherSignedness(t ir.Type) ir.Type {
	if scalar := b.Module.ScalarOf(t); scalar.IsInt() {
		return b.Module.Vector(ir.IntType(scalar.Bits(), !scalar.IsSigned()), b.Module.Lanes(t))
	}
	return t
}

func (b *lawBuilder) resultType() ir.Type {
	scalar := b.anyScalar()
	if signature := b.op.Info().Signature; signature != nil {
		scalar = b.scalarFor(signature[0])
	}
	matrix := b.matrixOf(b.vectorOf(ir.F32), 2+b.random.IntN(2))
	if b.op == ir.OpTranspose || b.op == ir.OpMatrixTimesMatrix || b.op >= ir.OpCopy && b.op <= ir.OpInsert && b.random.IntN(3) == 0 {
		return matrix
	}
	return pick(b.random, scalar, b.vectorOf(scalar))
}

func (b *lawBuilder) constant(t ir.Type) ir.Const {
	m := b.Module
	if !t.IsScalar() {
		n, _ := m.NumParts(t)
		parts := slices.Repeat([]ir.Const{b.constant(m.Elem(t))}, int(n))
		if b.random.IntN(4) == 0 {
			parts[0] = b.constant(m.Elem(t))
		}
		return m.Composite(t, parts)
	}
	if t.IsFloat() && (b.tame || b.random.IntN(2) == 0) {
		return m.Scalar(t, t.FloatBits(pick(b.random, 0.25, -0.5, 2, 3, -1.5, 0.3, 1, -1)))
	}
	bit := uint64(1) << b.random.UintN(t.Bits())
	return m.Scalar(t, pick(b.random, irtest.RandomBits(b.random, t), b.random.Uint64N(8), bit, bit-1))
}

func (b *lawBuilder) leaf(name string, t ir.Type) ir.Value {
	scalar := b.Module.ScalarOf(t)
	if x, err := strconv.ParseFloat(name, 64); err == nil && b.Module.Kind(t) != ir.KindMatrix {
		if scalar.IsFloat() {
			return b.Splat(t, scalar.FloatBits(x))
		}
		return b.Splat(t, uint64(int64(x)))
	}
	key := fmt.Sprint(name, t)
	switch {
	case b.named[key] != 0:
	case name == "undef":
		b.named[key] = b.Const(b.Module.Undef(t))
	case name >= "c" && name <= "e":
		b.named[key] = b.Const(b.constant(t))
	default:
		b.named[key] = b.AddParam(t)
	}
	return b.named[key]
}

// term builds an instance of type t. It need not verify: the caller tries many.
func (b *lawBuilder) term(term lawTerm, t ir.Type) ir.Value {
	name, m := pick(b.random, term.names...), b.Module
	op := b.op
	switch {
	case term.operands == nil:
		return b.leaf(name, t)
	case name == "build":
		return b.build(t, 2)
	case name == "splat" && !t.IsScalar():
		return b.Emit(ir.OpConstruct, t, slices.Repeat([]ir.Value{b.term(term.operands[0], m.Elem(t))}, m.Lanes(t))...)
	case name != "op":
		for op = 0; op < ir.NumOps && op.String() != name; {
			op++
		}
	}
	if op == ir.NumOps {
		return b.leaf("x", t)
	}
	if op >= ir.OpConstruct && op <= ir.OpShuffle {
		return b.move(op, t, func(i int, t ir.Type) ir.Value { return b.term(term.operands[i%len(term.operands)], t) })
	}
	types, args := b.operandTypes(op, t), []ir.Value{}
	for i, operand := range term.operands[:min(len(types), len(term.operands))] {
		args = append(args, b.term(operand, types[i]))
	}
	return b.Emit(op, t, args...)
}

func (b *lawBuilder) operandTypes(op ir.Op, t ir.Type) []ir.Type {
	m := b.Module
	scalar, lanes := m.ScalarOf(t), m.Lanes(t)
	switch op {
	case ir.OpSelect:
		return []ir.Type{m.Vector(ir.Bool, pick(b.random, 1, lanes, lanes)), t, t}
	case ir.OpBitcast:
		other := b.anyScalar()
		regrouped := m.Vector(other, min(max(lanes*int(scalar.Bits())/int(other.Bits()), 1), 4))
		return []ir.Type{pick(b.random, t, b.otherSignedness(t), regrouped)}
	case ir.OpScale:
		return []ir.Type{t, scalar}
	case ir.OpExtractDynamic:
		return []ir.Type{b.vectorOf(scalar), ir.U32}
	case ir.OpInsertDynamic:
		return []ir.Type{t, scalar, ir.I32}
	case ir.OpAny, ir.OpAll:
		return []ir.Type{b.vectorOf(ir.Bool)}
	case ir.OpVectorTimesMatrix:
		inner := b.vectorOf(ir.F32)
		return []ir.Type{inner, b.matrixOf(inner, max(lanes, 2))}
	case ir.OpMatrixTimesVector:
		inner := b.vectorOf(ir.F32)
		return []ir.Type{b.matrixOf(m.Vector(ir.F32, max(lanes, 2)), m.Lanes(inner)), inner}
	case ir.OpMatrixTimesMatrix:
		inner := b.vectorOf(ir.F32)
		return []ir.Type{b.matrixOf(m.Elem(t), m.Lanes(inner)), b.matrixOf(inner, int(m.Type(t).Count))}
	case ir.OpCopy:
		return []ir.Type{t}
	case ir.OpTranspose:
		return []ir.Type{b.matrixOf(m.Vector(scalar, int(m.Type(t).Count)), m.Lanes(m.Elem(t)))}
	}
	signature := op.Info().Signature
	same := m.Vector(scalar, lanes)
	if signature[0] != signature[1] {
		same = m.Vector(b.scalarFor(signature[1]), lanes)
		if n := len(b.Params); n > 0 && b.random.IntN(2) == 0 {
			same = b.Type(b.Params[n-1])
		}
		same = pick(b.random, same, b.Result)
	}
	var types []ir.Type
	for _, p := range signature[1:] {
		if p == ir.AnyInt || p == ir.AnyFloat {
			types = append(types, pick(b.random, same, m.Vector(b.scalarFor(p), lanes)))
		} else {
			types = append(types, pick(b.random, same, same, same, same, b.otherSignedness(same)))
		}
	}
	return types
}

// build makes a value by random instructions that only move its parts about.
func (b *lawBuilder) build(t ir.Type, depth int) ir.Value {
	if depth == 0 || b.random.IntN(6) == 0 {
		return b.leaf(pick(b.random, "x", "x", "x", "y", "c", "undef"), t)
	}
	op := ir.OpExtract
	switch b.Module.Kind(t) {
	case ir.KindVector:
		op = pick(b.random, ir.OpConstruct, ir.OpInsert, ir.OpShuffle, ir.OpExtract)
	case ir.KindMatrix:
		op = pick(b.random, ir.OpConstruct, ir.OpInsert)
	}
	return b.move(op, t, func(_ int, t ir.Type) ir.Value { return b.build(t, depth-1) })
}

// move emits a construct, an extract, an insert or a shuffle of type t.
func (b *lawBuilder) move(op ir.Op, t ir.Type, operand func(i int, t ir.Type) ir.Value) ir.Value {
	m, scalar := b.Module, b.Module.ScalarOf(t)
	place := func(whole ir.Type) ir.Imm { return m.AddPath(b.random.Uint32N(m.Type(whole).Count)) }
	switch {
	case op == ir.OpExtract && t.IsScalar():
		whole := b.vectorOf(t)
		return b.EmitImm(op, t, place(whole), operand(0, whole))
	case op == ir.OpExtract && scalar.IsFloat() && m.Kind(t) == ir.KindVector:
		whole := b.matrixOf(t, 2)
		return b.EmitImm(op, t, place(whole), operand(0, whole))
	case op == ir.OpExtract || t.IsScalar():
		return b.leaf("x", t)
	case op == ir.OpInsert:
		return b.EmitImm(op, t, place(t), operand(0, t), operand(1, m.Elem(t)))
	case op == ir.OpShuffle:
		first, second := pick(b.random, t, b.vectorOf(scalar)), b.vectorOf(scalar)
		path := make([]uint32, m.Lanes(t))
		for i := range path {
			lane := b.random.Uint32N(uint32(m.Lanes(first) + m.Lanes(second)))
			path[i] = pick(b.random, lane, lane, lane, uint32(i), uint32(i), ir.NoLane)
		}
		return b.EmitImm(op, t, m.AddPath(path...), operand(0, first), operand(1, second))
	}
	var parts []ir.Value
	whole, inOrder := operand(0, t), b.random.IntN(4) == 0
	for i, n := 0, int(m.Type(t).Count); i < n; i++ {
		switch {
		case inOrder:
			parts = append(parts, b.Extract(whole, uint32(i)))
		case m.Kind(t) == ir.KindVector && n > 2 && i+1 < n && b.random.IntN(3) == 0:
			parts, i = append(parts, operand(i, m.Vector(scalar, 2))), i+1
		default:
			parts = append(parts, operand(i, m.Elem(t)))
		}
	}
	return b.Emit(op, t, parts...)
}

// evaluateBlock runs a function of one block.
func evaluateBlock(f *ir.Func, params [][]ir.Leaf) []ir.Leaf {
	values := map[ir.Value][]ir.Leaf{}
	for i, p := range f.Params {
		values[p] = params[i]
	}
	ev := ir.Evaluator{Module: f.Module, Machine: ir.Direct{}}
	for v := range f.Block(ir.Entry).All() {
		var args []ir.Argument
		for _, arg := range f.Args(v) {
			if c := f.ConstOf(arg); c != 0 {
				values[arg] = f.Module.AppendLeaves(nil, c)
			}
			args = append(args, ir.Argument{Type: f.Type(arg), Leaves: values[arg]})
		}
		if f.Op(v) == ir.OpReturn {
			return args[0].Leaves
		}
		values[v] = ev.Run(nil, f.Inst(v), args)
	}
	return nil
}

func (b *lawBuilder) randomParams() (params [][]ir.Leaf) {
	shared := map[ir.Type]uint64{} // equal operands are a case of their own
	for _, p := range b.Params {
		leaves := b.Module.AppendLeaves(nil, b.Module.Zero(b.Type(p)))
		for i, leaf := range leaves {
			bits, seen := shared[leaf.Type]
			if !seen || b.random.IntN(4) > 0 {
				bits = irtest.RandomBits(b.random, leaf.Type)
			}
			if b.tame {
				bits = leaf.Type.FloatBits(4*b.random.Float64() - 2)
			}
			leaves[i].Word, shared[leaf.Type] = bits, bits
		}
		params = append(params, leaves)
	}
	return params
}

func (b *lawBuilder) agree(want, got ir.Leaf) bool {
	t := want.Type
	if !t.IsFloat() || want.Word == got.Word {
		return want.Word == got.Word
	}
	x, y := t.Float(want.Word), t.Float(got.Word)
	step := t.Float(t.FloatBits(1)+1) - 1
	return math.IsNaN(x) && math.IsNaN(y) || b.tame && math.Abs(x-y) <= 32*step
}

// tryLaw simplifies one instance, and returns its type if the rule fired, or Void.
func tryLaw(t *testing.T, random *rand.Rand, op ir.Op, rule *simplifyRule, fast bool) (m *ir.Module, result ir.Type) {
	m = ir.NewModule()
	m.Version = pick[uint32](random, 0x10300, 0x10400)
	m.Capabilities = []spv.Capability{spv.CapabilityInt8, spv.CapabilityInt16, spv.CapabilityFloat16}
	b := lawBuilder{Builder: ir.Builder{Func: m.NewFunc("f", ir.Void), At: ir.Entry}, random: random, op: op, named: map[string]ir.Value{}, tame: fast}
	term, _ := parseLawTerm(rule.law)
	b.Result = b.resultType()
	b.Return(b.term(term, b.Result))
	if ir.VerifyFunc(b.Func) != nil {
		return m, ir.Void
	}
	before := m.Clone()
	options := Options{Target: pick(random, TargetCPU, TargetSPIRV), FastMath: fast, Fuse: fast}
	// Where undefined may be anything, the two sides agree only if a select does not take it.
	if op != ir.OpSelect && strings.Contains(rule.law, "select(p, build") {
		options.Target = TargetCPU
	}
	loose := options.Target == TargetSPIRV && b.named[fmt.Sprint("undef", b.Result)] != 0 && op == ir.OpSelect
	s := newSimplifier(&unit{Func: b.Func, Options: &options})
	s.fired = func(firedOp ir.Op, fired *simplifyRule) {
		if firedOp == op && fired == rule {
			result = b.Result
		}
	}
	s.run()
	fail := func(why any) {
		t.Fatalf("%v\nbefore:\n%s\nafter:\n%s", why, irtext.Print(before), irtext.Print(m))
	}
	if err := ir.VerifyFunc(b.Func); err != nil {
		fail(err)
	}
	if len(b.Block(ir.Entry).Insts) > len(before.Func(b.ID).Block(ir.Entry).Insts) {
		fail("the code grew")
	}
	for range 12 {
		params := b.randomParams()
		if loose {
			params[0] = m.AppendLeaves(nil, m.Splat(b.Type(b.Params[0]), 1))
		}
		if want, got := evaluateBlock(before.Func(b.ID), params), evaluateBlock(b.Func, params); !slices.EqualFunc(want, got, b.agree) {
			fail(fmt.Sprintf("for %v: got %v, want %v", params, got, want))
		}
	}
	return m, result
}

func TestSimplifyLaws(t *testing.T) {
	const leastTries, mostTries = 40, 20000
	s := newSimplifier(&unit{Func: ir.NewModule().NewFunc("", ir.Void), Options: &Options{FastMath: true}})
	for _, group := range s.groups {
		for op := range ir.NumOps {
			for i := range group[op] {
				rule := &group[op][i]
				if !strings.Contains(rule.law, " = ") {
					continue // a rule that is stated in words is tested by a file
				}
				t.Run(op.String()+"/"+rule.law, func(t *testing.T) {
					random, types := rand.New(rand.NewPCG(uint64(op), uint64(i))), map[string]bool{}
					least, leastTypes := leastTries, 3
					if strings.Contains(rule.law, "build") {
						least *= 20
					}
					if op == ir.OpAny || op == ir.OpAll {
						leastTypes = 1
					}
					for try := 0; try < mostTries && (try < least || len(types) < leastTypes); try++ {
						if m, fired := tryLaw(t, random, op, rule, group == &fastFloatRules); fired != ir.Void {
							types[m.TypeName(fired)] = true
						}
					}
					if len(types) < leastTypes {
						t.Errorf("it fired only for the types %v", types)
					}
				})
			}
		}
	}
}
