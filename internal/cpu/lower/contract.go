package lower

import "github.com/weft/weft/internal/ir"

// contract fuses a product into a sum in the same block, where every use of the
// product can take it that way. Negations that this leaves cost nothing, since
// targets fold them into the multiply-add.
func contract(f *ir.Func) {
	free := func(v ir.Value) bool { return f.Flags(v)&ir.NoContraction == 0 }
	isSum := func(v ir.Value) bool { return (f.Op(v) == ir.OpFAdd || f.Op(v) == ir.OpFSub) && free(v) }
	const needed = -1
	sums := make([]int32, f.NumValues()) // that use each value, or needed
	for b, info := range f.Blocks() {
		for v := range info.All() {
			for _, a := range f.Args(v) {
				if !isSum(v) || f.BlockOf(a) != b {
					sums[a] = needed
				} else if sums[a] != needed {
					sums[a]++
				}
			}
		}
	}
	fusible := func(v ir.Value) bool { return f.Op(v) == ir.OpFMul && free(v) && sums[v] > 0 }
	for at, info := range f.Blocks() {
		insts := info.Insts
		info.Insts = make([]ir.Value, 0, len(insts)+len(insts)/8)
		b := ir.Builder{Func: f, At: at}
		for _, v := range insts {
			if isSum(v) {
				// Of two products the later is fused, so that a chain of them is one of multiply-adds.
				x, y := f.Arg(v, 0), f.Arg(v, 1)
				if second := fusible(y) && (!fusible(x) || sums[y] <= sums[x]); second || fusible(x) {
					fuse(&b, v, second)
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
