package lower

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// contract fuses a product into a sum in the same loop, where every use of the
// product can take it that way. Negations that this leaves cost nothing, since
// targets fold them into the multiply-add.
func contract(f *ir.Func, loops *cfg.Loops) {
	free := func(v ir.Value) bool { return f.Flags(v)&ir.NoContraction == 0 }
	isSum := func(v ir.Value) bool { return (f.Op(v) == ir.OpFAdd || f.Op(v) == ir.OpFSub) && free(v) }
	const needed = -1
	sums := make([]int32, f.NumValues()) // that use each value, or needed
	for b, info := range f.Blocks() {
		for v := range info.All() {
			for _, a := range f.Args(v) {
				if !isSum(v) || f.BlockOf(a) == 0 || loops.Of(f.BlockOf(a)) != loops.Of(b) {
					sums[a] = needed
				} else if sums[a] != needed {
					sums[a]++
				}
			}
		}
	}
	fusible := func(v ir.Value) bool { return int(v) < len(sums) && f.Op(v) == ir.OpFMul && free(v) && sums[v] > 0 }
	chained := make([]bool, f.NumValues()) // the multiply-adds made here
	for _, at := range loops.Order() {
		info := f.Block(at)
		insts := info.Insts
		info.Insts = make([]ir.Value, 0, len(insts)+len(insts)/8)
		b := ir.Builder{Func: f, At: at}
		for _, v := range insts {
			if isSum(v) {
				// Of two products the later is fused, so that a chain of them is one of multiply-adds.
				x, y := f.Arg(v, 0), f.Arg(v, 1)
				if second := fusible(y) && (!fusible(x) || sums[y] <= sums[x]); second || fusible(x) {
					fuse(&b, v, second)
					chained[v] = true
				} else if f.Op(v) == ir.OpFAdd {
					chained[v] = restart(&b, v, func(x ir.Value) bool { return int(x) < len(sums) && sums[x] == 1 && (chained[x] || fusible(x)) })
				}
			}
			info.Insts = append(info.Insts, v)
		}
	}
}

func fuse(b *ir.Builder, sum ir.Value, second bool) {
	in, product, addend := b.Inst(sum), b.Arg(sum, 0), b.Arg(sum, 1)
	if second {
		product, addend = addend, product
	}
	x, y := b.Arg(product, 0), b.Arg(product, 1)
	if b.Source = in.Source; in.Op == ir.OpFSub && second {
		x = b.Emit(ir.OpFNeg, ir.F32, x)
	} else if in.Op == ir.OpFSub {
		addend = b.Emit(ir.OpFNeg, ir.F32, addend)
	}
	in.Op = ir.OpFma
	b.SetInst(sum, in)
	b.SetArgs(sum, x, y, addend)
}

// maxChain bounds the multiply-adds that restart copies.
const maxChain = 4

// restart turns a*b + c*d + e into a*b + (c*d + e): a chain that starts with a
// product starts from the addend instead. Links must have no other use.
func restart(b *ir.Builder, sum ir.Value, isLink func(ir.Value) bool) bool {
	for side := range 2 {
		var room [maxChain]ir.Value
		chain, link := room[:0], b.Arg(sum, side)
		for ; len(chain) < maxChain-1 && isLink(link) && b.Op(link) == ir.OpFma; link = b.Arg(link, 2) {
			chain = append(chain, link)
		}
		if len(chain) == 0 || !isLink(link) || b.Op(link) != ir.OpFMul {
			continue
		}
		in, total := b.Inst(sum), b.Arg(sum, 1-side)
		b.Source = in.Source
		for _, link := range slices.Backward(append(chain, link)[1:]) {
			total = b.Emit(ir.OpFma, ir.F32, b.Arg(link, 0), b.Arg(link, 1), total)
		}
		in.Op = ir.OpFma
		b.SetInst(sum, in)
		b.SetArgs(sum, b.Arg(chain[0], 0), b.Arg(chain[0], 1), total)
		return true
	}
	return false
}
