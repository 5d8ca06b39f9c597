package gofront

// go/types walks a struct once for each path to it, so types that each hold the next one
// twice take it exponential time. They are found in the syntax, before it sees them.

import (
	"fmt"
	"go/ast"
	"go/types"
)

// maxExpandedFields is well above [maxLeaves], whose error says more.
const maxExpandedFields = 4 * maxLeaves

type fieldCounter struct {
	loader *loader
	decls  map[string]*decl
	counts map[*decl]int
}

// emptyOversizeTypes gives an error to each type with too many fields, and empties it.
func (l *loader) emptyOversizeTypes(p *pkg) {
	c, inOrder := fieldCounter{l, map[string]*decl{}, map[*decl]int{}}, []*decl{}
	for _, f := range p.files {
		for _, d := range f.decls {
			if spec, is := d.node.(*ast.TypeSpec); is && (d.kept || d.watched) {
				c.decls[spec.Name.Name], inOrder = d, append(inOrder, d)
			}
		}
	}
	for _, d := range inOrder {
		c.declared(d)
	}
}

func (c *fieldCounter) declared(d *decl) int {
	if _, seen := c.counts[d]; !seen {
		spec := d.node.(*ast.TypeSpec)
		c.counts[d] = 1 // also for a type that holds itself, which go/types reports
		if n := c.fields(spec.Type); n <= maxExpandedFields {
			c.counts[d] = n
		} else {
			message := fmt.Sprintf("%s has more than %d fields, counting those of the structs in it: use arrays", spec.Name.Name, maxExpandedFields)
			d.errors = append(d.errors, types.Error{Fset: c.loader.fset, Pos: spec.Pos(), Msg: message})
			spec.Type = &ast.StructType{Struct: spec.Type.Pos(), Fields: &ast.FieldList{Opening: spec.Type.Pos(), Closing: spec.Type.End() - 1}}
		}
	}
	return c.counts[d]
}

func (c *fieldCounter) fields(t ast.Expr) (n int) {
	switch t := ast.Unparen(t).(type) {
	case *ast.Ident:
		if d := c.decls[t.Name]; d != nil {
			return c.declared(d)
		}
	case *ast.IndexExpr:
		return c.fields(t.X)
	case *ast.IndexListExpr:
		return c.fields(t.X)
	case *ast.ArrayType:
		if t.Len != nil {
			return c.fields(t.Elt)
		}
	case *ast.StructType:
		for _, field := range t.Fields.List {
			n = min(n+max(len(field.Names), 1)*c.fields(field.Type), maxExpandedFields+1)
		}
	}
	return max(n, 1)
}
