package compile

// The conditions under which blocks run form a tree, in which a branch forks a path.
// Where paths meet, only the conditions below their common ancestor need to choose
// between their values. Each fork halves a path's share of all runs, so the shares
// tell when every run of an ancestor has come together again, however it got there.

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// path is the runs of its parent in which cond holds.
type path struct {
	parent *path
	cond   ir.Value
	depth  int
	share  *big.Rat
	since  map[*path]ir.Value // the condition from an ancestor down, once it has been emitted
}

// arrival is a path, and the values of the phis that it leads to.
type arrival struct {
	path   *path
	leaves []ir.Leaf
}

func rootPath() *path { return &path{share: big.NewRat(1, 1)} }

func (p *path) child(cond ir.Value, share *big.Rat) *path {
	return &path{parent: p, cond: cond, depth: p.depth + 1, share: share}
}

func commonPath(a, b *path) *path {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// fork splits a path. One that nothing takes is nil.
func (f *flattener) fork(p *path, cond ir.Value) (yes, no *path) {
	switch {
	case p == nil, cond == f.truth(false):
		return nil, p
	case cond == f.truth(true):
		return p, nil
	}
	half := new(big.Rat).Mul(p.share, big.NewRat(1, 2))
	f.work += p.depth / 8 // shares grow with it
	return p.child(cond, half), p.child(f.not(cond), half)
}

// condition tells the runs of p from the others of an ancestor, which is the root if nil.
func (f *flattener) condition(p, ancestor *path) ir.Value {
	var pending []*path
	cond := f.truth(true)
	for ; p != ancestor && p.parent != nil; p = p.parent {
		if known, found := p.since[ancestor]; found {
			cond = known
			break
		}
		pending = append(pending, p)
	}
	for _, p := range slices.Backward(pending) {
		if p.since == nil {
			p.since = map[*path]ir.Value{}
		}
		cond = f.and(cond, p.cond)
		p.since[ancestor] = cond
	}
	return cond
}

// merge joins arrivals two at a time, those that parted last first.
func (f *flattener) merge(arrivals []arrival) arrival {
	for len(arrivals) > 1 {
		slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.path.depth - b.path.depth })
		deep := arrivals[len(arrivals)-1]
		arrivals = arrivals[:len(arrivals)-1]
		at, common := nearest(deep.path, arrivals)
		near := arrivals[at]
		cond := f.condition(near.path, common)
		if near.path.depth == deep.path.depth && f.Op(cond) == ir.OpNot {
			near, deep = deep, near
			cond = f.condition(near.path, common)
		}
		both := common
		if share := new(big.Rat).Add(near.path.share, deep.path.share); share.Cmp(common.share) != 0 {
			both = common.child(f.or(cond, f.condition(deep.path, common)), share)
		}
		arrivals[at] = arrival{both, f.pickAll(cond, near.leaves, deep.leaves)}
	}
	return arrivals[0]
}

// nearest finds the arrival that parted from p last. They are in order of depth.
func nearest(p *path, arrivals []arrival) (at int, common *path) {
	for i, a := range slices.Backward(arrivals) {
		if common != nil && a.path.depth <= common.depth {
			break
		}
		if c := commonPath(p, a.path); common == nil || c.depth > common.depth {
			at, common = i, c
		}
	}
	return at, common
}
