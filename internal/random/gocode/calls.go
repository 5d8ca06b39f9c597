package gocode

// Functions and methods, which are written at their first call.

import (
	"reflect"
	"strings"

	"github.com/weft/weft/internal/random/choice"
)

// helper is a function or a method. One that takes pointers or slices also returns its sum.
type helper struct {
	name     string
	params   []variable
	result   *typ
	isPure   bool
	isMethod bool
	weight   int
}

// newHelper writes a function, each of whose parameters suits a variable of the caller.
func (g *generator) newHelper(result *typ, isPure bool) *helper {
	defer g.Leave(g.Enter("helper"))
	h := &helper{name: g.name("helper"), result: result, isPure: isPure, weight: g.weight}
	var params []string
	g.List("parameter", 1, 3, func() {
		_, t := g.target((*typ).isValue)
		v, mark := variable{text: g.name("a"), typ: t}, ""
		name := v.text
		if how := g.Weighted(2, choice.If(!isPure, 2), choice.If(!isPure && t.kind == reflect.Array, 4)); how == 1 {
			v.text, v.pointer, mark = "(*"+name+")", name, "*"
		} else if how == 2 {
			v.typ, v.movable = sliceOf(t.parts[0]), true
		}
		h.params, params = append(h.params, v), append(params, name+" "+mark+v.typ.name)
	})
	outer, body, nested := g.scope, g.body, g.nested
	defer func() { g.scope, g.body, g.nested = outer, body, nested }()
	g.body, g.nested, g.fuel = &strings.Builder{}, 0, g.fuel-1
	h.isMethod = len(params) > 0 && h.params[0].typ.kind == reflect.Struct
	if h.isMethod {
		g.line("\nfunc (%s) %s(%s) %s {", params[0], h.name, strings.Join(params[1:], ", "), h.results())
	} else {
		h.name += suffixMark
		g.line("\nfunc %s(%s) %s {", h.name, strings.Join(params, ", "), h.results())
	}
	g.helperBody(h)
	g.outside.WriteString(g.body.String())
	g.helpers = append(g.helpers, h)
	return h
}

func (h *helper) results() string {
	if h.isPure {
		return "(r " + h.result.name + ")"
	}
	return "(r " + h.result.name + ", sum uint32)"
}

func (g *generator) helperBody(h *helper) {
	g.scope = scope{depth: g.depth - 1, weight: g.weight, leave: func() {
		switch {
		case g.OneIn(4):
			g.line("return")
		case h.isPure:
			g.line("return %s", g.value(h.result, 2))
		default:
			g.line("return %s, sum+1", g.value(h.result, 2))
		}
	}}
	g.variables = append(g.variables, g.tables...)
	g.variables = append(append(g.variables, variable{text: "r", typ: h.result}, variable{text: "sum", typ: uint32Type}), h.params...)
	if h.isPure {
		g.line("var sum uint32\n_ = sum")
	}
	if len(h.params) > 0 {
		g.mix(h.params[0].text, h.params[0].typ)
	}
	g.statements(1, 3)
	g.leave()
	g.line("}")
}

// callOf returns a call, or nothing if the caller has no variable for some pointer or slice.
func (g *generator) callOf(h *helper) string {
	defer g.Leave(g.Enter("call"))
	args := make([]string, len(h.params))
	for i, p := range h.params {
		found := true
		switch {
		case p.pointer != "":
			args[i], _, found = g.place(len(g.variables), true, p.typ.is)
			args[i] = "(&" + args[i] + ")"
		case p.movable:
			args[i], _, found = g.window(len(g.variables), p.typ.parts[0])
		default:
			args[i] = g.operand(p.typ, 1)
		}
		if !found {
			return ""
		}
	}
	if h.isMethod {
		return args[0] + "." + h.name + "(" + strings.Join(args[1:], ", ") + ")"
	}
	return h.name + "(" + strings.Join(args, ", ") + ")"
}

// someHelper finds a function, or writes one. The result may be of any type if t is nil.
func (g *generator) someHelper(t *typ, isPure bool) *helper {
	if n := g.Below(4); n < len(g.helpers) {
		if h := g.helpers[n]; h.isPure == isPure && (t == nil || h.result.is(t)) && g.weight <= 4*h.weight {
			return h
		}
	}
	if t == nil {
		t = g.anyType(2)
	}
	return g.newHelper(t, isPure)
}

func (g *generator) pureCall(t *typ) string { return g.callOf(g.someHelper(t, true)) }

func (g *generator) call() {
	h := g.someHelper(nil, false)
	if text := g.callOf(h); text != "" {
		result, sum := g.name("v"), g.name("v")
		g.line("%s, %s := %s", result, sum, text)
		g.add(variable{text: result, typ: h.result})
		g.add(variable{text: sum, typ: uint32Type})
	}
}
