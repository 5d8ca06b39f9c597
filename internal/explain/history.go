package explain

// The IR after each pass, kept as its differences from the IR before. Values and blocks
// are numbered by their handles, so a line that a pass leaves alone reads the same.

import (
	"slices"
	"sort"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

const (
	maxPassRows = 20000
	// maxHistoryBytes is where passes start to be left out. The last is always kept.
	maxHistoryBytes = 8 << 20
	rowOverhead     = 48
)

// row is a line of a listing in a page. Its value and its block are those of the lowered kernel.
type row struct {
	Text  string   `json:"t"`
	Place int64    `json:"p,omitempty"`
	Value ir.Value `json:"v,omitempty"`
	Block ir.Block `json:"b,omitempty"`
}

// rowKey tells apart rows that read the same in different places.
type rowKey struct {
	row
	function ir.FuncID
	block    ir.Block
}

// edit keeps some rows of the listing before, drops the next few, and adds others.
type edit struct {
	Keep int   `json:"keep"`
	Drop int   `json:"drop"`
	Add  []row `json:"add,omitempty"`
}

type pass struct {
	Name    string `json:"name"`
	Fresh   bool   `json:"fresh"` // it owes nothing to the listing before
	Lowered bool   `json:"lowered"`
	Cut     int    `json:"cut"`     // rows that are left out at its end
	Skipped int    `json:"skipped"` // passes before it that are left out
	Edits   []edit `json:"edits"`
}

type history struct {
	passes         []pass
	last           []rowKey
	bytes, skipped int
	lowered        bool
}

func (h *history) add(name string, m *ir.Module, s *sources) {
	if name == cpu.Lowering {
		h.lowered, h.last = true, nil
	}
	if h.bytes > maxHistoryBytes && name != cpu.Finishing {
		h.skipped++
		return
	}
	lines := slices.DeleteFunc(irtext.Options{OmitOffsets: true, OmitPlaces: true, Handles: true}.Lines(m), func(l irtext.Line) bool { return l.Text == "" })
	rows := make([]rowKey, min(len(lines), maxPassRows))
	for i := range rows {
		l, r := lines[i], &rows[i]
		if r.Text, r.block = clean(l.Text, maxText), l.Block; l.Func != nil {
			r.Place, r.function = s.placeOf(l.Func, l.Value).id(), l.Func.ID
		}
		if h.lowered {
			r.Value, r.Block = l.Value, l.Block
		}
	}
	p := pass{name, h.last == nil, h.lowered, len(lines) - len(rows), h.skipped, difference(h.last, rows)}
	for _, e := range p.Edits {
		h.bytes += rowOverhead
		for _, r := range e.Add {
			h.bytes += len(r.Text) + rowOverhead
		}
	}
	h.passes, h.last, h.skipped = append(h.passes, p), rows, 0
}

// difference returns the edits that make after of before.
func difference(before, after []rowKey) []edit {
	edits, i, j := []edit{{}}, 0, 0
	for _, m := range append(commonRows(before, after), match{len(before), len(after)}) {
		if e := &edits[len(edits)-1]; m.before > i || m.after > j {
			e.Drop = m.before - i
			for _, r := range after[j:m.after] {
				e.Add = append(e.Add, r.row)
			}
			edits = append(edits, edit{})
		}
		if i, j = m.before+1, m.after+1; m.after < len(after) {
			edits[len(edits)-1].Keep++
		}
	}
	return edits
}

type match struct{ before, after int }

// commonRows finds the most rows that are in the same order in both listings. Rows are
// as good as unique, so that is a longest increasing subsequence, by patience sorting.
func commonRows(before, after []rowKey) []match {
	index := make(map[rowKey]int, len(before))
	for i, r := range before {
		index[r] = i
	}
	var matches []match
	var tops, below []int // the last match of the best chain of each length; the one before each match
	for j, r := range after {
		i, found := index[r]
		if !found {
			continue
		}
		length, previous := sort.Search(len(tops), func(n int) bool { return matches[tops[n]].before >= i }), -1
		if length > 0 {
			previous = tops[length-1]
		}
		if length == len(tops) {
			tops = append(tops, 0)
		}
		tops[length], matches, below = len(matches), append(matches, match{i, j}), append(below, previous)
	}
	chain := make([]match, len(tops))
	for n := len(tops) - 1; n >= 0; n-- {
		if chain[n] = matches[tops[n]]; n > 0 {
			tops[n-1] = below[tops[n]]
		}
	}
	return chain
}
