package gofront

// Particle effects: finding them, and reading their declarations.
//
// An effect is a package-level variable whose initializer is a literal of fx.Effect. Its
// functions and sub-emitters are read from the syntax, and all else is folded to constants.

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/weft/weft/internal/vm"
)

const fxPath = "github.com/weft/weft/particle/fx"

// ErrNoEffect is wrapped by the error for a package that has no effect.
var ErrNoEffect = errors.New("no package-level variable is a literal of fx.Effect")

// CompileEffect returns the effect of a name and, after their parents, those of its sub-emitters. The
// name may be empty if only one effect is no sub-emitter. If the source is at fault, the error is [Errors].
func CompileEffect(source *Source, name string) (effects []*vm.Source, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			effects, err = nil, fmt.Errorf("%s: this is a bug in weft, please report it: %v", source.name(), cause)
		}
	}()
	l := newLoader(source)
	r := effectReader{loader: l, read: map[*decl]*effectDecl{}}
	var found []*effectDecl
	for _, k := range l.loadFrom(findEffects) {
		if !l.isSound(k.decl) {
			continue
		}
		if e := r.effect(k.decl); e != nil {
			found = append(found, e)
		}
	}
	if len(l.errors) > 0 {
		return nil, l.errors.sorted()
	}
	root, err := chooseEffect(found, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.name(), err)
	}
	family := root.appendFamily(nil)
	slices.Reverse(family)
	for _, e := range family {
		e.lower(l)
		effects = append(effects, &e.Source)
	}
	if len(l.errors) == 0 {
		linkEffects(l, family)
	}
	if len(l.errors) > 0 {
		return nil, l.errors.sorted()
	}
	return effects, nil
}

func findEffects(f *file) (found []kernelDecl) {
	for _, d := range f.decls {
		literal := literalOf(d)
		if literal == nil {
			continue
		}
		if generic, is := literal.Type.(*ast.IndexListExpr); is {
			if name, _ := calleeName(generic.X); name != nil && name.Name == "Effect" {
				found = append(found, kernelDecl{decl: d})
			}
		}
	}
	return found
}

// literalOf returns the composite literal that initializes a lone variable, or nil.
func literalOf(d *decl) *ast.CompositeLit {
	if d == nil || !d.isVariable() {
		return nil
	}
	spec := d.node.(*ast.ValueSpec)
	if len(spec.Values) != 1 {
		return nil
	}
	literal, _ := withoutAddress(spec.Values[0]).(*ast.CompositeLit)
	return literal
}

func withoutAddress(e ast.Expr) ast.Expr {
	if address, is := ast.Unparen(e).(*ast.UnaryExpr); is && address.Op == token.AND {
		e = address.X
	}
	return ast.Unparen(e)
}

// fxName returns the name of a type of package fx, and otherwise "".
func fxName(t types.Type) string { return nameIn(fxPath, t) }

func chooseEffect(found []*effectDecl, name string) (*effectDecl, error) {
	var roots []string
	for _, e := range found {
		if !e.isSub {
			roots = append(roots, e.Name)
		}
	}
	switch {
	case len(roots) == 0:
		return nil, ErrNoEffect
	case name == "" && len(roots) > 1:
		return nil, fmt.Errorf("there are several effects, so name one of %s", strings.Join(roots, ", "))
	}
	for _, e := range found {
		if e.Name == cmp.Or(name, roots[0]) {
			return e, nil
		}
	}
	return nil, fmt.Errorf("there is no effect %s, only %s", name, strings.Join(roots, ", "))
}

// appendFamily appends the effects that e needs, and then e. Go's rule against cycles of initializers makes it end.
func (e *effectDecl) appendFamily(family []*effectDecl) []*effectDecl {
	if slices.Contains(family, e) {
		return family
	}
	for _, sub := range slices.Backward(e.subs) {
		family = sub.effect.appendFamily(family)
	}
	return append(family, e)
}

func linkEffects(l *loader, family []*effectDecl) {
	for i, e := range family {
		for _, sub := range e.subs {
			if err := sub.effect.settings.Bequeath(&e.Declarations, &sub.effect.Declarations); err != nil {
				l.errorf(sub.at, "effect %s: %v", e.Name, err)
			}
		}
		if slices.ContainsFunc(family[:i], func(other *effectDecl) bool { return other.Name == e.Name }) {
			l.errorf(e.node.Pos(), "two effects that are used together are named %s: rename one", e.Name)
		}
	}
}

// effectReader takes the literals of effects apart.
type effectReader struct {
	*loader
	read map[*decl]*effectDecl
}

// effect returns nil for a declaration that is no effect.
func (r *effectReader) effect(d *decl) *effectDecl {
	literal := literalOf(d)
	if literal == nil || fxName(r.info.TypeOf(literal)) != "Effect" {
		return nil
	}
	if e := r.read[d]; e != nil {
		return e
	}
	typeArgs := types.Unalias(r.info.TypeOf(literal)).(*types.Named).TypeArgs()
	e := &effectDecl{decl: d, particle: typeArgs.At(0), params: typeArgs.At(1), fields: r.fieldsOf(literal)}
	e.Name, r.read[d] = d.node.(*ast.ValueSpec).Names[0].Name, e
	for f, name := range [...]string{vm.Spawn: "Spawn", vm.Update: "Update"} {
		e.funcs[f] = r.function(e.fields[name])
	}
	for _, element := range r.listOf(e.fields["OnDeath"]) {
		r.subEmitter(e, element)
	}
	for _, element := range r.listOf(e.fields["Inherit"]) {
		if known := r.info.Types[element].Value; known != nil {
			e.settings.Inherit = append(e.settings.Inherit, constant.StringVal(known))
		} else {
			r.errorf(element.Pos(), "the name of an attribute must be a constant")
		}
	}
	return e
}

// fieldsOf returns what a literal of a struct gives its fields.
func (r *effectReader) fieldsOf(literal *ast.CompositeLit) map[string]ast.Expr {
	fields := map[string]ast.Expr{}
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			fields[pair.Key.(*ast.Ident).Name] = pair.Value
		} else {
			fields[r.info.TypeOf(literal).Underlying().(*types.Struct).Field(i).Name()] = element
		}
	}
	return fields
}

func (r *effectReader) listOf(e ast.Expr) []ast.Expr {
	if e == nil || r.info.Types[e].IsNil() {
		return nil
	}
	literal, is := ast.Unparen(e).(*ast.CompositeLit)
	if !is {
		r.errorf(e.Pos(), "write this list out in place, as a literal")
		return nil
	}
	return literal.Elts
}

func (r *effectReader) function(e ast.Expr) *ast.Ident {
	if e == nil || r.info.Types[e].IsNil() {
		return nil
	}
	name, selector := calleeName(e)
	fn, isFunc := r.info.Uses[name].(*types.Func)
	if !isFunc || r.info.Selections[selector] != nil {
		r.errorf(e.Pos(), "declare Spawn and Update as functions of the package, and give their names here")
		return nil
	}
	// It is not code of the host, which might change a table.
	r.kernels = append(r.kernels, kernelDecl{decl: r.decls[fn.Pos()]})
	return name
}

func (r *effectReader) subEmitter(parent *effectDecl, e ast.Expr) {
	if literal, is := ast.Unparen(e).(*ast.CompositeLit); is {
		fields := r.fieldsOf(literal)
		name, _ := calleeName(withoutAddress(fields["Effect"]))
		if v, isVar := r.info.Uses[name].(*types.Var); isVar {
			if sub := r.effect(r.decls[v.Pos()]); sub != nil {
				sub.isSub, parent.subs = true, append(parent.subs, subEmitter{sub, fields["Count"], e.Pos()})
				return
			}
		}
	}
	r.errorf(e.Pos(), "write a sub-emitter as {Effect: &name, Count: n}, with the name of a package-level fx.Effect")
}
