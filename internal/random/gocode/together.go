package gocode

// What invocations do together: atomics, shared memory and barriers.
//
// Each place that many update has one operation, which commutes. Each invocation has a cell of shared
// memory, and touches those of others only between two barriers, where nobody does anything else to them.

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/random/choice"
)

// NumTotals is the length of a kernel's totals.
const NumTotals = 2

// atomics are the operations of the fields of Totals, each with what it makes of the old value and the operand.
// The field after these is a checksum of what they return.
var atomics = [...]struct{ name, result string }{
	{"Add", "old + x"}, {"Min", "min(old, x)"}, {"Max", "max(old, x)"}, {"And", "old & x"}, {"Or", "old | x"}, {"Xor", "old ^ x"},
	{"CompareExchange", "old * x"},
}

func (g *generator) declareTotals() {
	defer g.Leave(g.Enter("totals"))
	g.totals = &typ{kind: reflect.Struct}
	fields := ""
	for i, a := range atomics {
		t := pick(g, uint32Type, uint32Type, int32Type, int32Type, uint64Type, int64Type)
		if (a.name == "Min" || a.name == "Max") && slices.Contains(g.scalars, float32Type) && g.OneIn(2) {
			t = float32Type
		}
		g.totals.parts = append(g.totals.parts, arrayOf(t, pick(g, 1, 2, 3)))
		g.isSummed[i] = g.OneIn(2) && !t.isFloat()
		fields += field(i) + " " + g.totals.parts[i].name + "\n"
	}
	g.totals.parts = append(g.totals.parts, uint32Type)
	g.totals.name = g.declare("Totals", "type NAME struct {\n"+fields+field(len(atomics))+" uint32\n}")
}

// atomic updates a total. What it returns depends on the order, but the
// changes to a hash of the total add up to the same, as long as every update counts.
func (g *generator) atomic() {
	totals, which := pick(g, g.updatable...), g.Below(len(atomics))
	if totals == "totals" {
		totals += "[" + g.index(totals, arrayOf(g.totals, NumTotals)) + "]"
	}
	a, array := atomics[which], g.totals.parts[which]
	t, place := array.parts[0], totals+"."+field(which)
	g.line("{\nat, x := &%s[%s], %s", place, g.index(place, array), g.operand(t, 2))
	defer g.line("}")
	switch {
	case a.name == "CompareExchange":
		g.line("x |= 1\nold := lane.AtomicLoad(at)\nfor {\nseen := lane.AtomicCompareExchange(at, old, %s)\nif seen == old {\nbreak\n}\nold = seen\n}", a.result)
	case !g.isSummed[which]:
		g.line("lane.Atomic%s(at, x)", a.name)
		return
	default:
		g.line("old := lane.Atomic%s(at, x)", a.name)
	}
	hash := g.declare("hash", "func NAME(x uint32) uint32 { return (x ^ x>>13) * 0x85ebca6b }")
	g.line("lane.AtomicAdd(&%s.%s, %s(%s)-%[3]s(%[5]s))", totals, field(len(atomics)), hash, g.digest(a.result, t), g.digest("old", t))
}

// ownAtomic has a word to itself, so it may do what does not commute, and use the result.
func (g *generator) ownAtomic() {
	words := pick(g, "own", "same")
	at, x := fmt.Sprintf("&%s[%s]", words, g.index(words, sliceOf(uint32Type))), g.operand(uint32Type, 1)
	result := g.name("v")
	switch g.Below(5) {
	case 0:
		g.line("%s := lane.AtomicLoad(%s)", result, at)
	case 1:
		g.line("lane.AtomicStore(%s, %s)", at, x)
		return
	case 2:
		g.line("%s := lane.AtomicCompareExchange(%s, %s, %s)", result, at, pick(g, "own[0]", "own[1]", "1"), x)
	default:
		g.line("%s := lane.Atomic%s(%s, %s)", result, pick(g, "Exchange", "Add", "Min", "Max", "And", "Or", "Xor"), at, x)
	}
	g.add(variable{text: result, typ: uint32Type})
}

// declareTile returns the parameter that is the shared memory.
func (g *generator) declareTile(size int) string {
	g.cell = g.anyType(2)
	return ", tile *lane.Shared[" + g.declare("Tile", fmt.Sprintf("type NAME struct {\nCells [%d]%s\nTotals %s\n}", size, g.cell.name, g.totals.name)) + "]"
}

// cooperate writes the part of a kernel that has barriers. Nothing returns from it.
func (g *generator) cooperate() {
	leave := g.leave
	g.line("cells := tile.Value.Cells[:]\n_ = cells")
	g.add(variable{text: "cells[t.Index]", typ: g.cell})
	g.updatable, g.leave = append(g.updatable, "tile.Value.Totals"), func() { g.line("sum ^= 5") }
	g.phases(2, 5)
	g.leave = leave
}

// phases are statements that all invocations of a workgroup come to. None of them is a target of a jump that only some make.
func (g *generator) phases(least, most int) {
	g.List("phase", least, most, func() {
		g.List(statementKind, 0, 2, g.statement)
		opens := g.depth > 0 && g.fuel > 0
		switch g.Weighted(1, 5, 2, choice.If(opens, 2), choice.If(opens && g.weight < 16, 3)) {
		case 0:
			g.barrier()
		case 1:
			g.readOthers()
		case 2:
			g.handOn()
		case 3:
			g.commonSelection()
		default:
			g.commonLoop()
		}
	})
}

func (g *generator) barrier() {
	if g.OneIn(5) {
		g.line("%s(t)", g.declare("wait", "func NAME(t lane.Thread) { t.Barrier() }"))
	} else {
		g.line("t.Barrier()")
	}
}

// readOthers makes all memory read-only, and then lets statements see that of the whole workgroup.
func (g *generator) readOthers() {
	g.barrier()
	outer := g.scope
	g.variables, g.updatable, g.ownsWords = slices.Clone(g.variables), []string{"totals"}, false
	for i, v := range g.variables {
		g.variables[i] = variable{text: v.text, typ: v.typ, fixed: v.text != "sum"}
	}
	others := []variable{
		{text: "cells", typ: sliceOf(g.cell)}, {text: "tile.Value.Totals", typ: g.totals},
		{text: fmt.Sprintf("twin[%d*(i-t.Index):][:%[1]d*len(cells)]", OwnWords), typ: sliceOf(uint32Type)},
	}
	for _, v := range others {
		v.fixed = true
		g.add(v)
	}
	seen, neighbour := variable{text: g.name("v"), typ: g.cell}, g.neighbour()
	g.line("%s := cells[%s]", seen.text, neighbour)
	if g.OneIn(3) {
		g.mix("tile.Value.Totals", g.totals)
	}
	if g.OneIn(3) {
		g.mix(fmt.Sprintf("words[%d*(i-t.Index+%s)+%d]", OwnWords, neighbour, g.Below(OwnWords)), uint32Type)
	}
	g.line("{")
	g.statements(0, 2)
	g.line("}")
	g.scope = outer
	g.add(seen)
	g.barrier()
}

// handOn writes to the cell of another, which nobody else does.
func (g *generator) handOn() {
	gift := g.name("v")
	g.line("%s := %s", gift, g.value(g.cell, 2))
	g.barrier()
	g.line("cells[%s] = %s", g.neighbour(), gift)
	g.barrier()
}

// neighbour returns an index that differs for each invocation of a workgroup.
func (g *generator) neighbour() string {
	switch g.Below(4) {
	case 0:
		return "(len(cells) - 1 - t.Index)"
	case 1:
		return fmt.Sprintf("((t.Index + %d) %% len(cells))", 1+g.Below(9))
	case 2:
		return "(t.Index * 7 % len(cells))" // no size has that factor
	}
	return "((t.Index + " + g.common() + ") % len(cells))"
}

// common returns an int from 0 to 3 that is the same in a whole workgroup. The compiler cannot always tell.
func (g *generator) common() string {
	if g.Weighted(1, 3) == 0 {
		return fmt.Sprintf("int(%d)", g.Below(4))
	}
	item := pick(g, "in[0]", "in[t.Group.X]", "in[i-t.Index]", "in[i/len(cells)]")
	source := pick(g, append(slices.Clip(g.counters), "t.Group.X", g.digest(item, g.item), g.digest(item, g.item))...)
	return fmt.Sprintf("int((uint32(%s) + %d) * 0x9e3779b1 >> 30)", source, g.Below(8))
}

func (g *generator) commonSelection() {
	defer g.open(nil)()
	g.line("if %s != 0 {", g.common())
	if g.block(func() { g.phases(1, 2) }); g.OneIn(2) {
		g.line("} else {")
		g.block(func() { g.phases(1, 1) })
	}
}

func (g *generator) commonLoop() {
	defer g.open(nil)()
	k := g.name("k")
	g.line("for %s := range %s {\n_ = %[1]s", k, g.common()+" + "+pick(g, "0", "1"))
	g.weight, g.counters = 4*g.weight, append(slices.Clip(g.counters), k)
	g.add(variable{text: k, typ: intType, fixed: true})
	g.block(func() {
		if g.phases(1, 2); g.OneIn(3) {
			g.line("if %s == 0 {\n%s\n}", g.common(), pick(g, "break", "continue"))
			g.phases(1, 1)
		}
	})
}
