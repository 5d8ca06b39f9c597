package mir

import "slices"

// SinkToCold moves each pure instruction of a swept function that only one cold
// block needs into that block.
func (f *Func) SinkToCold() {
	const several = ^Block(0)
	needed := make([]Block, len(f.nodes)) // where each value is used
	use := func(v Value, at Block) {
		for _, a := range f.Args(v) {
			if needed[a] == 0 {
				needed[a] = at
			} else if needed[a] != at {
				needed[a] = several
			}
		}
	}
	for _, b := range f.Order {
		for _, phi := range f.blocks[b].Phis {
			use(phi, several)
		}
	}
	sunk := map[Block][]Value{} // last first
	for _, b := range slices.Backward(f.Order) {
		info, moved := f.blocks[b], false
		use(info.Term, b)
		for _, v := range slices.Backward(info.Insts) {
			if at := needed[v]; f.Info(v).Effect == Pure && at != several && at != b && f.blocks[at].Cold {
				f.nodes[v].block, sunk[at], moved = at, append(sunk[at], v), true
			}
			use(v, f.BlockOf(v))
		}
		if moved {
			info.Insts = slices.DeleteFunc(info.Insts, func(v Value) bool { return f.BlockOf(v) != b })
		}
	}
	for b, insts := range sunk {
		slices.Reverse(insts)
		f.blocks[b].Insts = append(insts, f.blocks[b].Insts...)
	}
}
