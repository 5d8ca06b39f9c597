package gofront

// Calls, each of which is expanded where it stands.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// The limits on expansion, which can take exponential room.
const (
	maxCalls     = 1 << 17
	maxValues    = 1 << 21
	maxCallDepth = 256
)

// hoist makes the calls among the operands of a statement, its slices, and its && and ||, in
// order. Go leaves open whether variables are read before or after those, and its
// compiler reads them after, so this gives what an uncompiled run does.
func (c *compiler) hoist(operands ...ast.Expr) {
	visit := func(n ast.Node) bool {
		e, isExpr := n.(ast.Expr)
		if !isExpr || c.info.Types[e].Value != nil {
			return false
		}
		switch e := e.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BinaryExpr:
			if e.Op == token.LAND || e.Op == token.LOR {
				c.remember(e, func() []value { return []value{{c.logical(e)}} })
				return false
			}
		case *ast.SliceExpr:
			c.hoist(e.X, e.Low, e.High, e.Max)
			c.remember(e, func() []value { return []value{c.slice(e)} })
			return false
		case *ast.CallExpr:
			if c.hasEffects(e) {
				c.remember(e, func() []value { return c.call(e) })
				return false
			}
			return c.loader.builtInCalled(e) != "panic"
		}
		return true
	}
	for _, e := range operands {
		if e != nil {
			ast.Inspect(e, visit)
		}
	}
}

// remember keeps nil for an expression that is refused, and lets the others be looked at.
func (c *compiler) remember(e ast.Expr, lower func() []value) {
	if c.hoisted == nil {
		c.hoisted = map[ast.Expr][]value{}
	}
	if _, done := c.hoisted[e]; !done {
		var results []value
		c.attempt(func() { results = append([]value{}, lower()...) })
		c.hoisted[e] = results
	}
}

// recall returns the results of a hoisted expression.
func (c *compiler) recall(e ast.Expr) (results []value, found bool) {
	if results, found = c.hoisted[e]; found && results == nil {
		panic(refusal{})
	}
	return results, found
}

// hasEffects reports whether a call has its place in the order of calls, and can be made there.
func (c *compiler) hasEffects(call *ast.CallExpr) bool {
	if name := c.loader.builtInCalled(call); name != "" {
		return name == "copy" || name == "len" || name == "cap" || name == "min" || name == "max"
	}
	return !c.info.Types[call.Fun].IsType()
}

// calleeName returns the name of what is called, without its package, receiver and type arguments, or nil.
func calleeName(e ast.Expr) (*ast.Ident, *ast.SelectorExpr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e, nil
	case *ast.SelectorExpr:
		return e.Sel, e
	case *ast.IndexExpr:
		return calleeName(e.X)
	case *ast.IndexListExpr:
		return calleeName(e.X)
	}
	return nil, nil
}

func (c *compiler) call(e *ast.CallExpr) []value {
	if results, found := c.recall(e); found {
		return results
	}
	if c.info.Types[e.Fun].IsType() {
		return []value{c.conversion(e)}
	}
	if name := c.loader.builtInCalled(e); name != "" {
		return c.builtInCall(name, e)
	}
	name, selector := calleeName(e.Fun)
	fn, isFunc := c.info.Uses[name].(*types.Func)
	if !isFunc {
		if v, isVar := c.info.Uses[name].(*types.Var); isVar && !v.IsField() {
			c.variable(v, e.Pos()) // silent if its declaration has been refused
		}
		panic(c.refusef(e.Pos(), noFunctionValues))
	}
	var args []*place
	typeArgs, operands := c.list(c.info.Instances[name].TypeArgs), e.Args
	if selection := c.info.Selections[selector]; selection != nil {
		receiver := selector.X
		if selection.Kind() == types.MethodExpr {
			receiver, operands = operands[0], operands[1:]
		}
		c.hoist(receiver)
		c.hoist(operands...)
		args = make([]*place, 1)
		fn, args[0], typeArgs = c.method(c.place(receiver), fn, name.Pos())
	}
	callee := c.newFrame(fn, typeArgs, name.Pos())
	args = append(args, c.callArguments(callee, fn.Origin().Signature(), operands, e)...)
	c.at(name.Pos())
	if c.isIntrinsic(callee, fn) {
		return c.intrinsic(fn, args)
	}
	if callee.decl.node.(*ast.FuncDecl).Body == nil {
		return c.primitive(fn, args)
	}
	return c.expand(callee, args)
}

// method finds a method on the actual type of p, and returns it with its receiver and the type arguments of that.
func (c *compiler) method(p *place, declared *types.Func, at token.Pos) (*types.Func, *place, []types.Type) {
	found, path, _ := types.LookupFieldOrMethod(p.goType, true, declared.Pkg(), declared.Name())
	fn, isFunc := found.(*types.Func)
	if !isFunc { // only unexported fields of package lane have no type
		panic(c.refusef(at, "%s has no method %s that a kernel can call", typeName(p.goType), declared.Name()))
	}
	for _, i := range path[:len(path)-1] {
		p = c.field(c.indirect(p, at), i)
	}
	wanted := fn.Signature().Recv().Type()
	switch {
	case !isPointer(wanted):
		p = c.settle(c.indirect(p, at))
	case p.kind != pointerShape:
		p = c.valuePlace(types.NewPointer(p.goType), at, c.addressOf(c.inMemory(p)))
	default:
		p = c.settle(p)
	}
	if pointer, is := types.Unalias(wanted).(*types.Pointer); is {
		wanted = pointer.Elem()
	}
	var typeArgs []types.Type
	if named, is := types.Unalias(wanted).(*types.Named); is {
		typeArgs = (&instance{}).list(named.TypeArgs())
	}
	return fn, p, typeArgs
}

// settle returns a place that keeps the present value of p. A table or a uniform is not copied.
func (c *compiler) settle(p *place) *place {
	if p.stable && p.hasArray {
		return p
	}
	return &place{shape: p.shape, goType: p.goType, value: c.load(p)}
}

func (c *compiler) callArguments(callee *frame, signature *types.Signature, operands []ast.Expr, e *ast.CallExpr) []*place {
	c.hoist(operands...)
	params, fixed := signature.Params(), signature.Params().Len()
	if signature.Variadic() && !e.Ellipsis.IsValid() {
		fixed--
	}
	typeOfParam := func(i int) types.Type {
		if i < fixed {
			return callee.of(params.At(i).Type())
		}
		return callee.of(params.At(fixed).Type()).Underlying().(*types.Slice).Elem()
	}
	var args []*place
	if c.isSpread(operands) {
		for i, v := range c.tuple(operands[0]) {
			args = append(args, c.valuePlace(typeOfParam(i), e.Pos(), v))
		}
	} else {
		for i, operand := range operands {
			t := typeOfParam(i)
			if s := c.shapeOf(t, operand.Pos()); s.hasArray {
				args = append(args, c.settle(c.place(operand)))
			} else {
				args = append(args, &place{shape: s, goType: t, value: c.evalAs(operand, s)})
			}
		}
	}
	if fixed == params.Len() {
		return args
	}
	var rest []value
	for _, arg := range args[fixed:] {
		rest = append(rest, c.load(arg))
	}
	slice := c.sliceLiteral(typeOfParam(fixed), rest, e.Pos())
	return append(args[:fixed], c.valuePlace(callee.of(params.At(fixed).Type()), e.Pos(), slice))
}

// newFrame prepares to expand a function. The type arguments are its own, or those of its receiver.
func (c *compiler) newFrame(fn *types.Func, typeArgs []types.Type, at token.Pos) *frame {
	d := c.loader.decls[fn.Pos()]
	if d == nil {
		panic(c.refusef(at, noInterfaces))
	}
	if !c.loader.isSound(d) {
		panic(refusal{})
	}
	f := &frame{instance: instance{context: c.loader.context}, caller: c.frame, decl: d, builtIn: d.file.pkg.builtIn}
	if d.node.(*ast.FuncDecl).Body == nil && !isPrimitive(fn, d) && !c.isIntrinsic(f, fn) {
		panic(c.refusef(at, "%s", whyNoBody(fn, d)))
	}
	signature := fn.Origin().Signature()
	f.bind(signature.TypeParams(), typeArgs)
	f.bind(signature.RecvTypeParams(), typeArgs)
	depth := 0
	for outer := c.frame; outer != nil; outer = outer.caller {
		if depth++; outer.decl == d && outer.sameInstance(f, signature) || outer.decl == d && depth > maxCallDepth {
			panic(c.refusef(at, "a kernel has no recursion, and %s calls itself: use a loop, with an array as the stack", fn.Name()))
		}
	}
	if depth > maxCallDepth {
		panic(c.refusef(at, "calls are nested more than %d deep", maxCallDepth))
	}
	if c.calls++; c.calls > maxCalls || c.NumValues() > maxValues {
		if !c.failed {
			c.errorf(at, "the kernel is too large once all its calls are expanded: use loops in place of repeated calls")
		}
		panic(refusal{})
	}
	return f
}

// sameInstance tells recursion from, say, a generic wrapper around a wrapper.
func (f *frame) sameInstance(other *frame, signature *types.Signature) bool {
	for _, list := range [...]*types.TypeParamList{signature.TypeParams(), signature.RecvTypeParams()} {
		for param := range list.TypeParams() {
			if !types.Identical(f.of(param), other.of(param)) {
				return false
			}
		}
	}
	return true
}

// expand lowers the body of a function. The arguments start with the receiver.
func (c *compiler) expand(f *frame, args []*place) []value {
	syntax := f.decl.node.(*ast.FuncDecl)
	signature := c.info.Defs[syntax.Name].(*types.Func).Signature()
	f.usage, f.variables = map[*types.Var]usage{}, map[*types.Var]*place{}
	c.frame = f
	leavesEarly := c.survey(syntax.Body)
	if receiver := signature.Recv(); receiver != nil {
		c.declareParam(receiver, args[0])
		args = args[1:]
	}
	for i, arg := range args {
		c.declareParam(signature.Params().At(i), arg)
	}
	for v := range signature.Results().Variables() {
		if f.results = append(f.results, v); leavesEarly || v.Name() != "" {
			u := f.usage[v]
			u.assigned++
			f.usage[v] = u
			c.declareZero(v)
		}
	}
	if leavesEarly {
		f.exit = c.openRegion()
	}
	c.statements(syntax.Body.List)
	if leavesEarly {
		c.flowInto(f.exit)
	}
	if c.dead { // it never returns, and the rest of the caller's expression needs somewhere to go
		c.start(c.NewBlock())
	}
	if f.returned == nil {
		for _, v := range f.results {
			f.returned = append(f.returned, c.load(c.variable(v, v.Pos())))
		}
	}
	c.frame = f.caller
	return f.returned
}

// declareParam loads a uniform that has no array once, at the start.
func (c *compiler) declareParam(v *types.Var, arg *place) {
	if v.Name() != "" && v.Name() != "_" {
		c.declare(v, c.settle(arg))
	}
}

func (c *compiler) returnStatement(s *ast.ReturnStmt) {
	shapes := make([]*shape, len(c.results))
	for i, v := range c.results {
		shapes[i] = c.shapeOf(c.of(v.Type()), v.Pos())
	}
	values := c.operands(s.Results, shapes)
	if c.exit == 0 && len(c.results) > 0 && c.results[0].Name() == "" {
		c.returned = values
		return
	}
	for i, v := range values {
		c.store(c.variables[c.results[i]], v)
	}
	if c.exit != 0 {
		c.leave(c.exit)
	}
}

// operands evaluates a list of expressions, or one call with several results. A shape may be nil.
func (c *compiler) operands(list []ast.Expr, shapes []*shape) []value {
	c.hoist(list...)
	if c.isSpread(list) {
		return c.tuple(list[0])
	}
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = c.evalAs(e, shapes[i])
	}
	return values
}

// isSpread reports whether a list is one expression that has several values.
func (c *compiler) isSpread(list []ast.Expr) bool {
	return len(list) == 1 && underlyingIs[*types.Tuple](c.info.TypeOf(list[0]))
}

func (c *compiler) tuple(e ast.Expr) []value {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return c.call(e)
	case *ast.IndexExpr:
		c.eval(e.X)
		panic(c.refusef(e.Pos(), noMaps))
	case *ast.UnaryExpr:
		panic(c.refusef(e.Pos(), noChannels))
	}
	panic(c.refusef(e.Pos(), noInterfaces))
}
