package ir_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

func TestCloneIsIndependent(t *testing.T) {
	m := verified(t, "spec @n = 2u\ntype S = struct {array<u32, @n>}\nglobal @s: ptr<Private, S> [Restrict]\n"+
		diamondText+"\nfunc @e() {\nreturn\n}\nentry @e(@s) [LocalSize 1 1 1]")
	before, held := irtext.Print(m), m.Elem(m.Global(1).Type)
	c := m.Clone()
	if irtext.Print(c) != before {
		t.Fatal("the clone differs")
	}
	d := diamondIn(c)
	d.Replace(d.y, d.Splat(ir.U32, 77))
	(&ir.Builder{Func: d.Func, At: ir.Entry}).Jump(leftBlock)
	d.Prune()
	d.Sweep()
	c.Freeze(func(ir.Const) ir.Const { return c.Scalar(ir.U32, 5) })
	c.Global(1).Decorations[0].Kind++
	c.EntryPoints[0].Interface[0], c.EntryPoints[0].Modes[0].Kind = 2, 0
	c.Capabilities[0]++
	if err := ir.Verify(c); err != nil || c.Leaves(held) != 5 {
		t.Errorf("the changed clone has %d leaves: %v", c.Leaves(held), err)
	}
	if after := irtext.Print(m); after != before || m.Leaves(held) != ir.Unsized {
		t.Errorf("the original changed:\n%s", after)
	}
	if bits, _ := m.ScalarBits(m.Scalar(ir.U32, 77)); bits != 77 {
		t.Errorf("the original finds the clone's constant: %d", bits)
	}
}

func TestReplacementsChain(t *testing.T) {
	d := newDiamond(t)
	one := d.Splat(ir.U32, 1)
	d.Replace(d.y, d.x)
	d.Replace(d.x, d.y) // which is itself by now
	if d.Op(d.x) != ir.OpLoad || d.Op(d.y) != ir.OpNone {
		t.Errorf("the ops are %s and %s", d.Op(d.x), d.Op(d.y))
	}
	d.Replace(d.x, one)
	if !slices.Equal(d.Args(d.z), []ir.Value{one, one}) || d.Resolve(d.y) != one {
		t.Errorf("the phi has %v, want %d twice", d.Args(d.z), one)
	}
	d.Sweep()
	if err := ir.VerifyFunc(d.Func); err != nil || len(d.top.Insts)+len(d.left.Insts) != 0 {
		t.Errorf("%v\n%s", err, irtext.Print(d.Module))
	}
}

func TestPrune(t *testing.T) {
	d := newDiamond(t)
	if d.Prune() {
		t.Error("it prunes a sound function")
	}
	b := ir.Builder{Func: d.Func, At: ir.Entry}
	b.Jump(rightBlock)
	if !d.Prune() || d.Block(leftBlock) != nil || d.Op(d.y) != ir.OpNone || !slices.Equal(d.Args(d.z), []ir.Value{d.x}) {
		t.Errorf("the left arm remains:\n%s", irtext.Print(d.Module))
	}
	b.At = rightBlock
	b.Return(d.x)
	if !d.Prune() || d.top.Merge != 0 {
		t.Errorf("the merge remains:\n%s", irtext.Print(d.Module))
	}
	if err := ir.VerifyFunc(d.Func); err != nil {
		t.Error(err)
	}
}

func TestStructure(t *testing.T) {
	f := verified(t, `func @f(%c: bool) {
b1:
  jump b2
b2: loop merge b10 continue b6
  jump b3
b3: selection merge b5
  branch %c, b4, b5
b4:
  jump b10
b5:
  jump b6
b6:
  jump b7
b7: loop merge b9 continue b8
  jump b8
b8:
  branch %c, b7, b9
b9:
  jump b2
b10:
  return
}`).Func(1)
	type place struct {
		enclosing, parent, loop ir.Block
		inContinue              bool
	}
	places := []place{
		2: {2, 0, 2, false}, 3: {3, 2, 2, false}, 4: {3, 3, 2, false}, 5: {2, 2, 2, false},
		6: {2, 2, 2, true}, 7: {7, 2, 7, false}, 8: {7, 7, 7, true}, 9: {2, 2, 2, true}, 10: {},
	}
	s := f.Structure(cfg.Dominators(f))
	for b := range f.Blocks() {
		if got := (place{s.Enclosing(b), s.Parent(b), s.Loop(b), s.InContinue(b)}); got != places[b] {
			t.Errorf("block %d is at %+v, want %+v", b, got, places[b])
		}
		if got := s.InContinueOf(2, b); got != (b >= 6 && b <= 9) {
			t.Errorf("InContinueOf(2, %d) is %t", b, got)
		}
		for header, last := range map[ir.Block]ir.Block{0: 10, 2: 9, 3: 4, 7: 8} {
			if got := s.Contains(header, b); got != (b >= header && b <= last) {
				t.Errorf("Contains(%d, %d) is %t", header, b, got)
			}
		}
	}
}
