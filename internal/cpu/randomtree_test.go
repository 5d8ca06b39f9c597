package cpu_test

// A random kernel is a tree of templates of IR text, so that one which fails can be
// cut down. No cut brings in a race: what keeps invocations apart is in the text of
// a node, never in its children.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// node is an expression or a statement. In its text, $0 to $9 stand for its
// children, and # for a number that no other node has. An expression's last line is
// its value: an instruction, or an operand.
type node struct {
	typ      string // of an expression
	text     string // if empty, the node is its children, one after the other
	children []*node
}

func statement(text string, children ...*node) *node { return &node{"", text, children} }
func word(text string, children ...*node) *node      { return &node{"u32", text, children} }
func float(text string, children ...*node) *node     { return &node{"f32", text, children} }
func truth(text string, children ...*node) *node     { return &node{"bool", text, children} }

var plainest = map[string][]string{"": {""}, "u32": {"0u", "1u"}, "f32": {"1.0"}, "bool": {"true", "false"}}

type printer struct {
	strings.Builder
	nodes int
}

func (p *printer) print(n *node) (value string) {
	if n.text == "" {
		for _, child := range n.children {
			p.print(child)
		}
		return ""
	}
	p.nodes++
	number := strconv.Itoa(p.nodes)
	lines, values := strings.Split(strings.ReplaceAll(n.text, "#", number), "\n"), make([]string, len(n.children))
	for i, line := range lines {
		for at := strings.IndexByte(line, '$'); at >= 0; at = strings.IndexByte(line, '$') {
			child := line[at+1] - '0'
			if values[child] == "" {
				values[child] = p.print(n.children[child])
			}
			line = line[:at] + values[child] + line[at+2:]
		}
		switch last := n.typ != "" && i == len(lines)-1; {
		case last && !strings.Contains(line, " "):
			return line
		case last:
			fmt.Fprintf(p, "%%e%s: %s = %s\n", number, n.typ, line)
		case line != "":
			p.WriteString(line + "\n")
		}
	}
	if n.typ == "" {
		return ""
	}
	return "%e" + number
}

// shrink replaces n and the nodes below it with smaller ones for as long as fails holds.
func (n *node) shrink(fails func() bool) (shrunk bool) {
	old := *n
	if len(old.children) == 0 && slices.Contains(plainest[n.typ], n.text) {
		return false
	}
	var candidates []*node
	for _, text := range plainest[n.typ] {
		candidates = append(candidates, &node{typ: n.typ, text: text})
	}
	for _, smaller := range append(candidates, old.children...) {
		if *n = *smaller; n.typ == old.typ && fails() {
			n.shrink(fails)
			return true
		}
	}
	*n = old
	for _, child := range n.children {
		shrunk = child.shrink(fails) || shrunk
	}
	return shrunk
}
