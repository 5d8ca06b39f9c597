package ir_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
)

const prelude = `spec @n = 1u
type Data = struct {u32, array<u32>}
global @data: ptr<StorageBuffer, Data>
buffer @hits: u32
type Total = struct {f32}
global @total: ptr<StorageBuffer, Total>
type Loose = struct {array<u32>}
global @loose: ptr<StorageBuffer, Loose>
global @word: ptr<Workgroup, u32>
global @real: ptr<Workgroup, f32>
global @push: ptr<PushConstant, u32>
func @id(%x: u32) -> u32 {
  return %x
}
`

func expectFault(t *testing.T, input string, m *ir.Module, want string) {
	t.Helper()
	err := ir.Verify(m)
	if want == "ok" && err == nil {
		return
	}
	if fault := new(ir.Error); want == "ok" || !errors.As(err, &fault) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\n\tgot %v, want %s", input, err, want)
	}
}

func TestFaultsInText(t *testing.T) {
	for _, c := range cases(t, "testdata/faults.txt") {
		lines := strings.Split(c[0], " | ")
		text := strings.Join(lines, "\n")
		switch strings.Fields(text)[0] {
		case "type", "const", "global", "workgroupsize", "entry", "func":
		default:
			if last := lines[len(lines)-1]; !strings.HasPrefix(last, "jump") {
				text += "\nreturn"
			}
			text = "func @f(%c: bool, %u: u32) {\n" + text + "\n}"
		}
		expectFault(t, c[0], parsed(t, prelude+text), c[1])
	}
}

const diamondText = `global @g: ptr<Private, u32>
func @f(%c: bool) -> u32 {
top: selection merge join
  %x = load @g
  branch %c, left, right
left:
  %y = ineg %x
  jump join
right:
  jump join
join:
  %z = phi left: %y, right: %x
  return %z
}`

// diamond names the parts of diamondText.
type diamond struct {
	*ir.Func
	top, left, right, join *ir.BlockInfo
	x, y, z                ir.Value
}

const (
	leftBlock = ir.Entry + 1 + iota
	rightBlock
	joinBlock
)

func newDiamond(t *testing.T) diamond { return diamondIn(verified(t, diamondText)) }

func diamondIn(m *ir.Module) diamond {
	f := m.Func(1)
	d := diamond{Func: f, top: f.Block(ir.Entry), left: f.Block(leftBlock), right: f.Block(rightBlock), join: f.Block(joinBlock)}
	d.x, d.y, d.z = d.top.Insts[0], d.left.Insts[0], d.join.Phis[0]
	return d
}

// These are the faults that a pass can make but the text form cannot say.
func TestFaultsOfPasses(t *testing.T) {
	for want, spoil := range map[string]func(d diamond){
		"still lists a removed instruction":  func(d diamond) { d.Remove(d.y) },
		"argument 0 was removed":             func(d diamond) { d.Remove(d.x); d.Sweep() },
		"argument 0 does not exist":          func(d diamond) { d.SetArg(d.y, 0, 999) },
		"but records block 3":                func(d diamond) { d.SetBlockOf(d.y, rightBlock) },
		"listed twice":                       func(d diamond) { d.Append(leftBlock, d.y) },
		"which is no instruction":            func(d diamond) { d.left.Insts[0] = 999 },
		"belongs in no block":                func(d diamond) { d.Append(leftBlock, d.Splat(ir.U32, 1)) },
		"phis, and only phis":                func(d diamond) { d.join.Phis, d.join.Insts = nil, d.join.Phis },
		"a terminator comes last":            func(d diamond) { d.Append(leftBlock, d.New(ir.Inst{Op: ir.OpJump})) },
		"has no terminator":                  func(d diamond) { d.left.Term = 0 },
		"last instruction is no terminator":  func(d diamond) { d.left.Term, d.left.Insts = d.y, nil },
		"1 arguments for 2 predecessors":     func(d diamond) { d.SetArgs(d.z, d.x) },
		"which does not exist":               func(d diamond) { d.RemoveBlock(rightBlock) },
		"two edges":                          func(d diamond) { d.top.Succs[1] = leftBlock },
		"but it lists 1 predecessors":        func(d diamond) { d.join.Preds = d.join.Preds[:1] },
		"lists predecessor 2 more often":     func(d diamond) { d.join.Preds[1] = leftBlock },
		"it has 1 successors, not 0":         func(d diamond) { d.SetInst(d.left.Term, ir.Inst{Op: ir.OpUnreachable}) },
		"it can have no successor":           func(d diamond) { d.SetInst(d.left.Term, ir.Inst{Op: ir.OpForeign}) },
		"only a switch has cases":            func(d diamond) { d.top.Cases = []ir.Case{{Target: leftBlock}} },
		"not the targets of its cases":       func(d diamond) { d.SetInst(d.top.Term, ir.Inst{Op: ir.OpSwitch}); d.SetArgs(d.top.Term, d.x) },
		"its immediate does not exist":       func(d diamond) { d.SetInst(d.x, ir.Inst{Op: ir.OpLoad, Type: ir.U32, Imm: 99}) },
		"the function does not exist":        func(d diamond) { d.SetInst(d.y, ir.Inst{Op: ir.OpCall, Type: ir.U32, Imm: 99}) },
		"no value can be type 99":            func(d diamond) { d.SetInst(d.y, ir.Inst{Op: ir.OpINeg, Type: 99}) },
		"a global that was removed":          func(d diamond) { d.Module.RemoveGlobal(1) },
		"not have the type of its global":    func(d diamond) { d.Module.Global(1).Type = d.Module.Pointer(1, ir.F32) },
		"no parameter of this function":      func(d diamond) { d.Params = nil },
		"its function does not exist":        func(d diamond) { d.Module.EntryPoints = []*ir.EntryPoint{{Func: 9}} },
		"is not the constant that it claims": func(d diamond) { d.SetArg(d.y, 0, d.New(ir.Inst{Op: ir.OpConst, Type: ir.U32})) },
	} {
		d := newDiamond(t)
		spoil(d)
		expectFault(t, want, d.Module, want)
	}
}

func TestDeepTypes(t *testing.T) {
	var text strings.Builder
	text.WriteString("type A0 = struct {}\ntype B0 = struct {}\n")
	for i := range 200 {
		fmt.Fprintf(&text, "type A%d = struct {A%d, A%[2]d}\ntype B%[1]d = struct {B%[2]d, B%[2]d}\n", i+1, i)
	}
	verified(t, text.String()+"func @f(%a: A200) {\n%b: B200 = copylogical %a\nreturn\n}")

	const depth = 1025
	nested := "type T = " + strings.Repeat("array<", depth) + "u32" + strings.Repeat(", 1>", depth)
	expectFault(t, "nested arrays", parsed(t, nested), "nested more than")
}

// nestedLoops builds a function of three blocks and a few instructions for each level.
func nestedLoops(depth int) *ir.Module {
	m := ir.NewModule()
	b := ir.Builder{Func: m.NewFunc("f", ir.Void), At: ir.Entry}
	x, headers := b.AddParam(ir.U32), make([]ir.Block, depth)
	for i := range headers {
		headers[i] = b.NewBlock()
		b.Jump(headers[i])
		b.At = headers[i]
		x = b.Emit(ir.OpIAdd, ir.U32, b.Emit(ir.OpIMul, ir.U32, x, x), b.Splat(ir.U32, 1))
	}
	for i := depth - 1; i >= 0; i-- {
		h := ir.Header{Construct: ir.Loop, Continue: b.NewBlock(), Merge: b.NewBlock()}
		b.Block(headers[i]).Header = h
		b.Jump(h.Continue)
		b.At = h.Continue
		b.Branch(b.Emit(ir.OpULt, ir.Bool, x, b.Params[0]), headers[i], h.Merge)
		b.At = h.Merge
	}
	b.Return()
	return m
}

func TestVerifyManyBlocks(t *testing.T) {
	if err := ir.Verify(nestedLoops(40000)); err != nil {
		t.Error(err)
	}
}

func BenchmarkVerify(b *testing.B) {
	for _, depth := range []int{100, 100000} {
		b.Run(fmt.Sprint(3*depth, "blocks"), func(b *testing.B) {
			m := nestedLoops(depth)
			b.ReportAllocs()
			for b.Loop() {
				if err := ir.Verify(m); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
