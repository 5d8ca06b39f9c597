package ssa

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
)

type value uint32

// undefined is the toy's one undefined value.
const undefined value = 1

// toy is a function whose values are phis or constants that stand for themselves.
type toy struct {
	preds, succs [][]cfg.Block
	values       []toyValue
	phisMade     int
}

type toyValue struct {
	phiOf cfg.Block // 0 for a constant
	args  []value
	alias value
}

// newToy returns a function of blocks 1 to n, with edges given as pairs.
func newToy(n int, edges ...cfg.Block) *toy {
	f := &toy{preds: make([][]cfg.Block, n+1), succs: make([][]cfg.Block, n+1), values: make([]toyValue, undefined+1)}
	for pair := range slices.Chunk(edges, 2) {
		f.edge(pair[0], pair[1])
	}
	return f
}

func (f *toy) edge(from, to cfg.Block) {
	f.succs[from] = append(f.succs[from], to)
	f.preds[to] = append(f.preds[to], from)
}

func (f *toy) constant() value {
	f.values = append(f.values, toyValue{})
	return value(len(f.values) - 1)
}

// phis lists the phis that have not been replaced.
func (f *toy) phis() (live []value) {
	for v, def := range f.values {
		if def.phiOf != 0 && def.alias == 0 {
			live = append(live, value(v))
		}
	}
	return live
}

func (f *toy) NewPhi(b cfg.Block, _ Var) value {
	f.phisMade++
	f.values = append(f.values, toyValue{phiOf: b})
	return value(len(f.values) - 1)
}

func (f *toy) Replace(phi, with value) {
	if f.values[phi].phiOf == 0 || f.values[phi].alias != 0 || f.Resolve(with) == phi {
		panic("bad replacement")
	}
	f.values[phi].alias = with
}

func (f *toy) Resolve(v value) value {
	root := v
	for f.values[root].alias != 0 {
		root = f.values[root].alias
	}
	for v != root {
		v, f.values[v].alias = f.values[v].alias, root
	}
	return root
}

func (f *toy) Preds(b cfg.Block) []cfg.Block      { return f.preds[b] }
func (f *toy) SetPhiArgs(phi value, args []value) { f.values[phi].args = slices.Clone(args) }
func (f *toy) PhiArgs(phi value) []value          { return f.values[phi].args }
func (f *toy) Undefined(Var) value                { return undefined }
func (f *toy) UndefinedLike(value) value          { return undefined }
