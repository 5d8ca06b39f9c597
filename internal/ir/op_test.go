package ir_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fmath"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/ir/irtext"
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func parsed(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := irtext.Parse(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

func verified(t testing.TB, text string) *ir.Module {
	t.Helper()
	m := parsed(t, text)
	if err := ir.Verify(m); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

// cases returns the lines of a file that have the form "left => right".
func cases(t *testing.T, path string) (all [][2]string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == ';' {
			continue
		}
		left, right, found := strings.Cut(line, " => ")
		if !found {
			t.Fatalf("%s: %q has no arrow", path, line)
		}
		all = append(all, [2]string{left, right})
	}
	return all
}

func sameLeaf(a, b ir.Leaf) bool {
	return a == b || a.Type == b.Type && a.Type.IsFloat() && math.IsNaN(a.Type.Float(a.Word)) && math.IsNaN(b.Type.Float(b.Word))
}

func TestEveryOpHasARow(t *testing.T) {
	seen := map[string]bool{"": true}
	for op := range ir.NumOps {
		if seen[op.String()] {
			t.Errorf("op %d has no name of its own: %q", op, op)
		}
		seen[op.String()] = true
		if op.Computes() && op.Info().Effects != 0 {
			t.Errorf("%s can be folded, but has effects", op)
		}
	}
}

func TestEveryComputingOpIsTested(t *testing.T) {
	tested := map[string]bool{}
	for _, c := range cases(t, "testdata/ops.txt") {
		tested[strings.Fields(c[0])[0]] = true
	}
	for op := range ir.NumOps {
		isTested := tested[op.String()] || integerOps[op] != nil || floatOps[float32]()[op] != nil ||
			floatTests[op] != nil || mathOps[op] != nil || slices.Contains(linearOps, op)
		if op.Computes() && !isTested {
			t.Errorf("nothing says what %s should give", op)
		}
	}
}

// foldOf folds the one instruction of the first function.
func foldOf(m *ir.Module, in ir.Inst) ir.Const {
	f := m.Func(1)
	var args []ir.Const
	for _, arg := range f.Args(f.Block(ir.Entry).Insts[0]) {
		args = append(args, f.ConstOf(arg))
	}
	return m.Fold(in, args)
}

func TestKnownAnswers(t *testing.T) {
	const types = `type Words = struct {u32, u32}
type Floats = struct {f32, f32}
type Split = struct {f32, i32}
type Nest = struct {u32, array<vec2<u32>, 2>}
`
	for _, c := range cases(t, "testdata/ops.txt") {
		m := parsed(t, types+"func @f() {\n"+c[0]+"\nreturn "+c[1]+"\n}")
		f := m.Func(1)
		v, want := f.Block(ir.Entry).Insts[0], f.ConstOf(f.Arg(f.Block(ir.Entry).Term, 0))
		in := f.Inst(v)
		in.Type = m.Const(want).Type
		f.SetInst(v, in)
		f.Result = in.Type
		if err := ir.Verify(m); err != nil {
			t.Errorf("%s: %v", c[0], err)
			continue
		}
		got := foldOf(m, in)
		if got == 0 {
			t.Errorf("%s does not fold", c[0])
		} else if leaves := m.AppendLeaves(nil, got); !slices.EqualFunc(leaves, m.AppendLeaves(nil, want), sameLeaf) {
			t.Errorf("%s gives %v, want %s", c[0], leaves, c[1])
		}
	}
}

func TestFoldDeclines(t *testing.T) {
	const declarations = "spec @n = 2u\nconst @v: vec2<u32> = not vec2<u32>(@n)\n"
	for _, inst := range []string{
		"iadd @n, 1u",
		"extract @v, 0",
		"extract array<u32, @n>(1, 2), 5",
		"insert array<u32, 1000000000>(zero), 1u, 5",
		"copy array<u32, @n>(zero)",
		"select true, ptr<Private, u32>(zero), ptr<Private, u32>(undef)",
		"load ptr<Private, u32>(zero)",
	} {
		m := verified(t, declarations+"func @f() {\n%x = "+inst+"\nreturn\n}")
		if f := m.Func(1); foldOf(m, f.Inst(f.Block(ir.Entry).Insts[0])) != 0 {
			t.Errorf("%s folds", inst)
		}
	}
}

func TestEvalAgreesWithMath(t *testing.T) {
	random := newRandom()
	for op := range ir.NumOps {
		info := op.Info()
		if info.Math == nil {
			continue
		}
		types := [3]ir.Type{ir.F32, ir.F32, ir.F32}
		for i, p := range info.Signature {
			if p == ir.AnyInt {
				types[i] = ir.I32
			}
		}
		for range 5000 {
			a, b := irtest.RandomBits(random, types[1]), irtest.RandomBits(random, types[2])
			eval, inline := op.Eval(types[0], types[1], a, b, 0), uint64(info.Math(fmath.Direct{}, fmath.Word(a), fmath.Word(b)))
			if !sameLeaf(ir.Leaf{Type: types[0], Word: eval}, ir.Leaf{Type: types[0], Word: inline}) {
				t.Errorf("%s %#x, %#x: Eval gives %#x and Math %#x", op, a, b, eval, inline)
				break
			}
		}
	}
}

// typePool has types of every shape that some op asks for, and some that none does.
func typePool(m *ir.Module) (pool []ir.Type) {
	for _, scalar := range []ir.Type{ir.Bool, ir.U8, ir.U32, ir.I32, ir.U64, ir.F32, ir.F64} {
		for lanes := 1; lanes <= 4; lanes++ {
			if lanes <= 2 || scalar == ir.F32 {
				pool = append(pool, m.Vector(scalar, lanes))
			}
		}
	}
	for _, size := range [][2]int{{2, 2}, {2, 3}, {3, 2}} {
		pool = append(pool, m.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: m.Vector(ir.F32, size[0]), Count: uint32(size[1])}))
	}
	for _, pair := range [][2]ir.Type{{ir.U32, ir.I32}, {ir.F32, ir.F32}, {ir.F32, ir.U8}} {
		pool = append(pool, m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: pair[0]}, {Type: pair[1]}}}))
	}
	return append(pool, m.AddType(ir.TypeInfo{Kind: ir.KindStruct}))
}

// typedMachine checks that definitions apply primitives only to types that the verifier would accept.
type typedMachine struct {
	ir.Direct
	t     *testing.T
	outer ir.Op
	check *oneInst
}

func (tm typedMachine) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	types := slices.DeleteFunc([]ir.Type{a.Type, b.Type, c.Type}, func(t ir.Type) bool { return t == ir.Void })
	if err := tm.check.verify(ir.Inst{Op: op, Type: t}, types); err != nil {
		tm.t.Fatalf("the definition of %s is ill typed: %v", tm.outer, err)
	}
	return tm.Direct.Apply(op, t, a, b, c)
}

// oneInst is a function in which one instruction is changed again and again.
type oneInst struct {
	*ir.Func
	v ir.Value
}

func newOneInst(m *ir.Module) *oneInst {
	b := ir.Builder{Func: m.NewFunc("f", ir.Void), At: ir.Entry}
	v := b.Emit(ir.OpCopy, ir.Void)
	b.Return()
	return &oneInst{b.Func, v}
}

func (o *oneInst) verify(in ir.Inst, types []ir.Type) error {
	args := make([]ir.Value, len(types))
	for i, t := range types {
		args[i] = o.Const(o.Module.Zero(t))
	}
	o.SetInst(o.v, in)
	o.SetArgs(o.v, args...)
	return ir.VerifyFunc(o.Func)
}

// TestWhatVerifiesRuns tries ops on random types, mostly few different ones at a time.
func TestWhatVerifiesRuns(t *testing.T) {
	random, ran := newRandom(), 0
	for op := range ir.NumOps {
		m := ir.NewModule()
		pool, check := typePool(m), newOneInst(m)
		for range 1500 {
			few := [2]ir.Type{pool[random.IntN(len(pool))], pool[random.IntN(len(pool))]}
			in, types := ir.Inst{Op: op, Type: few[0]}, make([]ir.Type, random.IntN(5))
			for i := range types {
				types[i] = few[random.IntN(2)]
			}
			if op.Info().Imm == ir.ImmPath {
				in.Imm = m.AddPath([]uint32{random.Uint32N(5), random.Uint32N(5)}[:random.IntN(3)]...)
			}
			if check.verify(in, types) == nil && op.Computes() {
				ran++
				evaluate(t, ir.Evaluator{Module: m, Machine: typedMachine{t: t, outer: op, check: check}}, in, types, random)
			}
		}
	}
	if ran < 1000 {
		t.Errorf("only %d instructions verified", ran)
	}
}

func evaluate(t *testing.T, ev ir.Evaluator, in ir.Inst, types []ir.Type, random *rand.Rand) {
	args := make([]ir.Argument, len(types))
	for i, typ := range types {
		args[i].Type = typ
		for _, leaf := range ev.Module.AppendLeafTypes(nil, typ) {
			args[i].Leaves = append(args[i].Leaves, ir.Leaf{Type: leaf, Word: irtest.RandomBits(random, leaf)})
		}
	}
	got := ev.Run(nil, in, args)
	isSound := func(leaf ir.Leaf, want ir.Type) bool { return leaf.Type == want && leaf.Word <= want.Mask() }
	if !slices.EqualFunc(got, ev.Module.AppendLeafTypes(nil, in.Type), isSound) {
		t.Fatalf("%s of %v gives %v, which is no %s", in.Op, args, got, ev.Module.TypeName(in.Type))
	}
	if in.Op.Is(ir.Commutative) {
		args[0], args[1] = args[1], args[0]
		if !slices.EqualFunc(got, ev.Run(nil, in, args), sameLeaf) {
			t.Fatalf("%s does not commute on %v", in.Op, args)
		}
	}
}

func TestCommutativeOpsCommute(t *testing.T) {
	random := newRandom()
	for op := range ir.NumOps {
		if !op.Is(ir.Commutative) || op.Info().Eval == nil {
			continue
		}
		signature := op.Info().Signature
		for from := ir.U8; from.IsScalar(); from++ {
			to := from
			if signature[0] == ir.Bools {
				to = ir.Bool
			}
			for i := 0; i < 500 && from.IsFloat() == (signature[1] == ir.SameFloat); i++ {
				a, b, c := irtest.RandomBits(random, from), irtest.RandomBits(random, from), irtest.RandomBits(random, from)
				if !sameLeaf(ir.Leaf{Type: to, Word: op.Eval(to, from, a, b, c)}, ir.Leaf{Type: to, Word: op.Eval(to, from, b, a, c)}) {
					t.Fatalf("%s does not commute on %#x and %#x of type %d", op, a, b, from)
				}
			}
		}
	}
}
