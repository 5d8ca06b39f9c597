package lift

// Bytecode computes both sides of every choice. A CPU does better to skip a side that few
// particles take, so the executors find the branches again: what only one side of some
// neighbouring selects needs is that side's arm.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// worthBranching is the cost of an arm, roughly in arithmetic instructions, from which skipping it pays.
const worthBranching = 24

// Branch is some selects on one condition.
type Branch struct {
	Cond    ir.Value
	Selects []ir.Value
	Arms    [2][]ir.Value // for true and for false, in order; one that is cheap is empty
}

// Piece is an instruction, or else a branch.
type Piece struct {
	Inst   ir.Value
	Branch *Branch
}

// arm names a side of a branch. The zero arm is none.
type arm struct {
	branch *Branch
	side   int
}

// Pieces returns the instructions of a function of one block, in an order in which they can run. It leaves out the dead.
func Pieces(f *ir.Func) (pieces []Piece) {
	insts := f.Block(ir.Entry).Insts
	branchOf := groupSelects(f, insts)
	owners, live := findOwners(f, insts, branchOf)
	costs := map[arm]int{}
	for _, v := range insts {
		if live[v] {
			costs[owners[v]] += cost(f, v)
		}
	}
	pays := func(a arm) bool { return a.branch != nil && costs[a] >= worthBranching }
	for _, v := range insts {
		switch owner, b := owners[v], branchOf[v]; {
		case !live[v]:
		case pays(owner):
			owner.branch.Arms[owner.side] = append(owner.branch.Arms[owner.side], v)
		case owner.branch == nil && (pays(arm{b, 0}) || pays(arm{b, 1})):
			if b.Selects = append(b.Selects, v); len(b.Selects) == 1 {
				pieces = append(pieces, Piece{Branch: b})
			}
		default:
			pieces = append(pieces, Piece{Inst: v})
		}
	}
	return pieces
}

// groupSelects gives one branch to each run of selects that have one condition and do not read each other.
func groupSelects(f *ir.Func, insts []ir.Value) []*Branch {
	branchOf := make([]*Branch, f.NumValues())
	var run *Branch
	for _, v := range insts {
		if f.Op(v) != ir.OpSelect {
			run = nil
			continue
		}
		if run == nil || run.Cond != f.Arg(v, 0) || branchOf[f.Arg(v, 1)] == run || branchOf[f.Arg(v, 2)] == run {
			run = &Branch{Cond: f.Arg(v, 0)}
		}
		branchOf[v] = run
	}
	return branchOf
}

// findOwners gives each value the outermost arm that all its uses lie in, if there is one.
func findOwners(f *ir.Func, insts []ir.Value, branchOf []*Branch) (owners []arm, live []bool) {
	owners, live = make([]arm, f.NumValues()), make([]bool, f.NumValues())
	for _, v := range slices.Backward(insts) {
		if live[v] = live[v] || !f.Effects(v).Removable(); !live[v] {
			continue
		}
		if in, found := vm.IntrinsicOf(f, v); found && in.Op != vm.OpRandom && len(f.Args(v)) == 0 {
			owners[v] = arm{} // reading the job is cheapest for all particles at once
		}
		for i, a := range f.Args(v) {
			use := owners[v]
			if use.branch == nil && branchOf[v] != nil && i > 0 {
				use = arm{branchOf[v], i - 1}
			}
			if live[a] && owners[a] != use {
				use = arm{}
			}
			owners[a], live[a] = use, true
		}
	}
	return owners, live
}

func cost(f *ir.Func, v ir.Value) int {
	switch in, _ := vm.IntrinsicOf(f, v); {
	case in.Op == vm.OpNoise:
		return 100
	case f.Op(v).Info().Math != nil:
		return 20
	case in.Op == vm.OpRandom:
		return 12
	case in.Op == vm.OpCurve:
		return 8
	}
	return 1
}

// Rebranch puts the arms of a function of one block behind real branches.
func Rebranch(f *ir.Func) {
	pieces, entry := Pieces(f), f.Block(ir.Entry)
	old := slices.Collect(entry.All())
	entry.Insts = nil
	b := ir.Builder{Func: f, At: ir.Entry}
	placed := make([]bool, f.NumValues())
	place := func(insts ...ir.Value) {
		for _, v := range insts {
			placed[f.Append(b.At, v)] = true
		}
	}
	for _, piece := range pieces {
		if piece.Branch == nil {
			place(piece.Inst)
			continue
		}
		sides, after := [2]ir.Block{f.NewBlock(), f.NewBlock()}, f.NewBlock()
		f.Block(b.At).Header = ir.Header{Construct: ir.Selection, Merge: after}
		b.Branch(f.Resolve(piece.Branch.Cond), sides[0], sides[1])
		for side, at := range sides {
			b.At = at
			place(piece.Branch.Arms[side]...)
			b.Jump(after)
		}
		b.At = after
		for _, v := range piece.Branch.Selects {
			f.Replace(v, b.Emit(ir.OpPhi, f.Type(v), f.Arg(v, 1), f.Arg(v, 2)))
		}
	}
	b.Return()
	for _, v := range old {
		if !placed[v] {
			f.Remove(v)
		}
	}
	f.Sweep()
}
