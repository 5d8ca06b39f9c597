package ir

import "github.com/weft/weft/internal/cfg"

// MaxNesting is SPIR-V's own limit on how deeply constructs nest. Some steps of
// a back end take time for each pair of loops that lie one inside the other.
const MaxNesting = 1023

// CheckNesting says where the verified module passes [MaxNesting], if it does.
func (m *Module) CheckNesting() error {
	for f := range m.Funcs() {
		if f.NumBlocks() <= MaxNesting {
			continue
		}
		dom := cfg.Dominators(f)
		structure, depth := f.Structure(dom), make([]uint16, f.NumBlocks())
		for _, b := range dom.ReversePostorder() {
			if info := f.Block(b); info.Construct != NoConstruct {
				if depth[b] = depth[structure.Parent(b)] + 1; depth[b] > MaxNesting {
					return f.Errorf(info.Term, "loops and branches are nested more than %d deep", MaxNesting)
				}
			}
		}
	}
	return nil
}
