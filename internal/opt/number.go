// Global value numbering: an instruction that computes what a dominating one has
// computed is replaced by it.
//
// Blocks are visited in preorder of the dominator tree, so an entry of the table
// that does not dominate the current block never will again, and is overwritten.
// The table thus needs no scopes. Below a branch, its condition is a constant.

package opt

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

// numberKey is what equal instructions share, besides their arguments.
type numberKey struct {
	op  ir.Op
	typ ir.Type
	imm ir.Imm
	// scope is the block of an instruction that is tied to it, or the stretch between
	// two effects of one that is tied to that. Stretches are numbered after the blocks.
	scope uint32
}

type numberEntry struct {
	value ir.Value
	scope uint32
}

// numberFact says that a condition has a known value in the blocks that below dominates.
type numberFact struct {
	below ir.Block
	holds bool
}

type numberer struct {
	*unit
	tree      *cfg.DomTree
	table     []numberEntry // open addressing, at most half full
	facts     []numberFact  // by value
	checkedIn []ir.Block    // by condition: where it was last checked
	block     ir.Block
	stretch   uint32
	changed   change
}

func number(u *unit) change {
	count := 1
	for _, info := range u.Blocks() {
		count += len(info.Phis) + len(info.Insts)
	}
	n := &u.work().numberer
	*n = numberer{
		unit: u, tree: u.Dominators(), stretch: uint32(u.NumBlocks()),
		table: scratch.Zeroed(n.table, 2<<bits.Len(uint(count))), facts: n.facts[:0],
	}
	for _, b := range n.tree.Preorder() {
		n.visitBlock(b)
	}
	if len(n.facts) > 0 {
		n.applyFactsToPhis()
	}
	if n.changed != unchanged {
		u.Sweep()
	}
	return n.changed
}

func (n *numberer) visitBlock(b ir.Block) {
	info := n.Block(b)
	n.block = b
	n.stretch++
	if len(info.Preds) == 1 {
		if from := n.Block(info.Preds[0]); n.Op(from.Term) == ir.OpBranch {
			n.learn(n.Arg(from.Term, 0), from.Succs[0] == b, 3)
		}
	}
	for _, phi := range info.Phis {
		n.merge(phi, uint32(b))
	}
	for _, v := range info.Insts {
		n.applyFacts(v)
		if n.Op(v) == ir.OpCheck {
			n.mergeCheck(v)
		} else if scope, mergeable := n.scopeOf(v); mergeable {
			n.merge(v, scope)
		} else if n.Effects(v)&(ir.Writes|ir.Volatile|ir.MayFail) != 0 {
			n.stretch++
		}
	}
	n.applyFacts(info.Term)
}

// scopeOf says how far apart v and its equal may be. Loads through pointers need
// alias analysis, and are left to the forwarding pass.
func (n *numberer) scopeOf(v ir.Value) (scope uint32, mergeable bool) {
	effects := n.Effects(v)
	switch {
	case n.Type(v) == ir.Void || effects&^(ir.Reads|ir.Convergent) != 0:
		return 0, false
	case n.Op(v) == ir.OpLoadAt && n.Address(v).Space == ir.SpaceConstant:
	case effects != 0:
		return n.stretch, n.Op(v) != ir.OpLoad
	case n.Op(v) == ir.OpForeign && n.Module.Foreign(n.Imm(v)).Opcode == spv.OpSampledImage:
		return uint32(n.block), true // SPIR-V wants it in the block that uses it
	}
	return 0, true
}

func (n *numberer) merge(v ir.Value, scope uint32) {
	in := n.Inst(v)
	if n.isDecorated(in) {
		return
	}
	entry := n.find(numberKey{in.Op, in.Type, in.Imm, scope}, n.Args(v))
	if earlier := entry.value; earlier != 0 && n.tree.Dominates(n.BlockOf(earlier), n.block) {
		merged := n.Inst(earlier)
		merged.Flags = flagsOfBoth(merged.Flags, in.Flags)
		n.SetInst(earlier, merged)
		n.replace(v, earlier)
	} else if holds, known := n.knownByOpposite(v); known {
		n.replace(v, n.boolean(holds))
	} else {
		*entry = numberEntry{v, scope}
	}
}

func (n *numberer) replace(v, by ir.Value) {
	n.Replace(v, by)
	n.changed = changedValues
}

// find returns the entry of an instruction, or the empty one where it belongs.
func (n *numberer) find(key numberKey, args []ir.Value) *numberEntry {
	const golden = 0x9e3779b97f4a7c15
	hash := (uint64(key.op)|uint64(key.typ)<<8|uint64(key.imm)<<32)*golden + uint64(key.scope)
	rest, commutes := args, key.op.Is(ir.Commutative)
	if commutes {
		hash, rest = hash*golden+uint64(min(args[0], args[1]))<<32+uint64(max(args[0], args[1])), args[2:]
	}
	for _, arg := range rest {
		hash = bits.RotateLeft64(hash*golden, 29) + uint64(arg)
	}
	for i := (hash ^ hash>>32) * golden >> 32; ; i++ {
		entry := &n.table[i&uint64(len(n.table)-1)]
		if entry.value == 0 {
			return entry
		}
		if in := n.Inst(entry.value); key != (numberKey{in.Op, in.Type, in.Imm, entry.scope}) {
			continue
		}
		other := n.Args(entry.value)
		if slices.Equal(args, other) || commutes && args[0] == other[1] && args[1] == other[0] && slices.Equal(rest, other[2:]) {
			return entry
		}
	}
}

// learn records the value of a condition below the current block, and what
// follows for its operands, down to a depth.
func (n *numberer) learn(cond ir.Value, holds bool, depth int) {
	if _, known := n.fact(cond); known || depth == 0 || n.Op(cond) == ir.OpConst {
		return
	}
	if len(n.facts) == 0 {
		n.facts = scratch.Zeroed(n.facts, n.NumValues())
	}
	n.facts[cond] = numberFact{n.block, holds}
	switch op := n.Op(cond); {
	case op == ir.OpNot:
		n.learn(n.Arg(cond, 0), !holds, depth-1)
	case op == ir.OpAnd && holds, op == ir.OpOr && !holds:
		n.learn(n.Arg(cond, 0), holds, depth-1)
		n.learn(n.Arg(cond, 1), holds, depth-1)
	}
}

func (n *numberer) fact(v ir.Value) (holds, known bool) {
	if int(v) >= len(n.facts) || n.facts[v].below == 0 {
		return false, false
	}
	return n.facts[v].holds, n.tree.Dominates(n.facts[v].below, n.block)
}

func (n *numberer) applyFacts(v ir.Value) {
	if len(n.facts) == 0 {
		return
	}
	for i, arg := range n.Args(v) {
		if holds, known := n.fact(arg); known {
			n.SetArg(v, i, n.boolean(holds))
			n.changed = changedValues
		}
	}
}

// applyFactsToPhis gives phis the constant that a condition is on the way to them,
// which lets a flag that ends a loop be seen to be clear at its start.
func (n *numberer) applyFactsToPhis() {
	for b, info := range n.Blocks() {
		for _, phi := range info.Phis {
			if n.Type(phi) != ir.Bool {
				continue
			}
			for i, arg := range n.Args(phi) {
				n.block = info.Preds[i]
				holds, known := n.fact(arg)
				if from := n.Block(n.block); n.Op(from.Term) == ir.OpBranch && n.Arg(from.Term, 0) == arg && n.ConstOf(arg) == 0 {
					holds, known = from.Succs[0] == b, true
				}
				if known {
					n.SetArg(phi, i, n.boolean(holds))
					n.changed = changedValues
				}
			}
		}
	}
}

// knownByOpposite decides a comparison whose negation a branch has decided.
func (n *numberer) knownByOpposite(v ir.Value) (holds, known bool) {
	opposite := oppositeComparison[n.Op(v)]
	if len(n.facts) == 0 || opposite == ir.OpNone {
		return false, false
	}
	holds, known = n.fact(n.find(numberKey{op: opposite, typ: ir.Bool}, []ir.Value{n.Arg(v, 1), n.Arg(v, 0)}).value)
	return !holds, known
}

// oppositeComparison gives the op for which op(y, x) is the negation of a comparison of x and y.
var oppositeComparison = [ir.NumOps]ir.Op{
	ir.OpIEq: ir.OpINe, ir.OpINe: ir.OpIEq,
	ir.OpULt: ir.OpULe, ir.OpULe: ir.OpULt,
	ir.OpSLt: ir.OpSLe, ir.OpSLe: ir.OpSLt,
	ir.OpFEq: ir.OpFUnordNe, ir.OpFUnordNe: ir.OpFEq,
	ir.OpFNe: ir.OpFUnordEq, ir.OpFUnordEq: ir.OpFNe,
	ir.OpFLt: ir.OpFUnordLe, ir.OpFUnordLe: ir.OpFLt,
	ir.OpFLe: ir.OpFUnordLt, ir.OpFUnordLt: ir.OpFLe,
}

// flagsOfBoth returns the flags of one instruction that does the work of two: the
// demands of either, and the promises of both.
func flagsOfBoth(a, b ir.Flags) ir.Flags { return a&b | (a|b)&(ir.NoContraction|ir.NonUniform) }

// isDecorated reports whether an instruction has a decoration that passes do not
// understand, such as a rounding mode. They leave such an instruction as it is.
func (u *unit) isDecorated(in ir.Inst) bool {
	return in.Note != 0 && len(u.Module.Note(in.Note).Decorations) > 0
}

// boolean returns a constant of type Bool.
func (u *unit) boolean(b bool) ir.Value {
	if b {
		return u.Splat(ir.Bool, 1)
	}
	return u.Splat(ir.Bool, 0)
}
