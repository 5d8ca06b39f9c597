package gofront

// Lowering one particle effect. Each of its functions is wrapped in code that loads the
// attributes into a variable, and stores them back at the end.

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

type effectDecl struct {
	*decl
	vm.Source
	particle, params types.Type
	fields           map[string]ast.Expr // of its literal
	funcs            [vm.NumFunctions]*ast.Ident
	subs             []subEmitter
	isSub            bool
	settings         fxsettings.Settings
}

type subEmitter struct {
	effect *effectDecl
	count  ast.Expr
	at     token.Pos
}

// lower fills in the source, or else adds errors.
func (e *effectDecl) lower(l *loader) {
	before, module := len(l.errors), gokernel.NewBuilder()
	ss := newShapes(module)
	e.Module = module.Code
	emit := func(f *ir.Func, code func(*compiler)) {
		c := newCompiler(l, ss, &gokernel.Entry{Kernel: &gokernel.Kernel{}, Func: f}, e.node.Pos())
		c.decl, c.effect = e.decl, e
		c.run(func() { code(c) })
	}
	if e.declareFields(l); len(l.errors) > before {
		return
	}
	emit(module.Code.NewFunc("settings", ir.Void), (*compiler).readSettings)
	if len(l.errors) > before {
		return
	}
	for f := range vm.NumFunctions {
		code := module.Code.NewFunc(f.String(), ir.Void)
		e.Funcs[f] = code.ID
		emit(code, func(c *compiler) { c.effectFunction(f) })
	}
	if len(l.errors) == before {
		if err := e.Validate(); err != nil {
			l.errorf(e.node.Pos(), "%v", err)
		}
	}
}

func (e *effectDecl) declareFields(l *loader) {
	eachField := func(t types.Type, what string, declare func(v *types.Var, width int)) {
		fields, isStruct := t.Underlying().(*types.Struct)
		if !isStruct {
			l.errorf(e.node.Pos(), "the %ss of an effect are the fields of a struct, and %s is none", what, typeName(t))
			return
		}
		for v := range fields.Fields() {
			width := slices.Index([]string{2: "Vec2", "Vec3", "Vec4"}, cmp.Or(laneName(v.Type()), "none"))
			if types.Identical(v.Type().Underlying(), types.Typ[types.Float32]) {
				width = 1
			}
			if width < 0 {
				l.errorf(v.Pos(), "%s %s has type %s: use float32, lane.Vec2, lane.Vec3 or lane.Vec4", what, v.Name(), typeName(v.Type()))
			}
			declare(v, width)
		}
	}
	eachField(e.particle, "attribute", func(v *types.Var, width int) {
		e.Attributes = append(e.Attributes, vm.Attribute{Name: v.Name(), Width: width, Output: v.Exported()})
	})
	eachField(e.params, "parameter", func(v *types.Var, width int) {
		e.Parameters = append(e.Parameters, vm.Parameter{Name: v.Name(), Width: width})
	})
}

// readSettings folds the fields of the effect's literal that are data.
func (c *compiler) readSettings() {
	e := c.effect
	s := &e.settings
	for _, field := range []struct {
		name string
		into any
	}{{"Capacity", &s.Capacity}, {"Emission", &s.Emission}, {"Look", &s.Look}, {"View", &s.View}} {
		if given := e.fields[field.name]; given != nil {
			fill(reflect.ValueOf(field.into).Elem(), c.words(given))
			c.checkSetting(given.Pos(), s.Check())
		}
	}
	for _, sub := range e.subs {
		count := 0
		if sub.count != nil {
			count = int(int32(c.words(sub.count)[0]))
		}
		s.OnDeath = append(s.OnDeath, fxsettings.SubEmitter{Effect: sub.effect.Name, Count: count})
		c.checkSetting(sub.at, s.Check())
	}
	if given := e.fields["Inherit"]; given != nil {
		c.checkSetting(given.Pos(), s.CheckInherit(&e.Declarations))
	}
	if given := e.fields["Params"]; given != nil {
		words := c.words(given)
		for i, p := range e.Parameters {
			words = floatsOf(e.Parameters[i].Default[:p.Width], words)
		}
	}
	e.Settings = s.Lines()
}

func (c *compiler) checkSetting(at token.Pos, err error) {
	if err != nil {
		panic(c.refusef(at, "effect %s: %v", c.effect.Name, err))
	}
}

// words returns the bits of the scalars of an expression that has to be known now.
func (c *compiler) words(e ast.Expr) []uint32 {
	s := c.shapeOfExpr(e)
	whole := c.fold(c.decl, e, s)
	if whole == 0 {
		panic(c.refusef(e.Pos(), "the settings of an effect must be made of constants"))
	}
	return c.wordsOf(c.unpack(nil, s, whole))
}

func (c *compiler) wordsOf(constants value) (words []uint32) {
	for _, leaf := range constants {
		bits, _ := c.ScalarBits(leaf)
		words = append(words, uint32(bits))
	}
	return words
}

// fill sets the numbers in a value from the first words, and returns the rest.
func fill(into reflect.Value, words []uint32) []uint32 {
	switch into.Kind() {
	case reflect.Struct:
		for i := range into.NumField() {
			words = fill(into.Field(i), words)
		}
		return words
	case reflect.Float32:
		into.SetFloat(float64(math.Float32frombits(words[0])))
	default:
		into.SetInt(int64(int32(words[0])))
	}
	return words[1:]
}

func floatsOf(into []float32, words []uint32) []uint32 {
	for i := range into {
		into[i] = math.Float32frombits(words[i])
	}
	return words[len(into):]
}

// contextBuiltIns are the fields of fx.Context, in order.
var contextBuiltIns = [...]vm.BuiltIn{vm.DeltaTime, vm.Age, vm.EmitterTime, vm.EmitterPosition, vm.EmitterOrientation, vm.EmitterVelocity}

func (c *compiler) effectFunction(f vm.Function) {
	e, b := c.effect, &c.Builder
	var attributes value
	for i, a := range e.Attributes {
		for lane := range a.Width {
			attributes = append(attributes, e.settings.Initial(b, &e.Declarations, f, i, lane))
		}
	}
	if name := e.funcs[f]; name != nil {
		attributes = c.callEffect(name, attributes)
	}
	for i, a := range e.Attributes {
		for lane := range a.Width {
			vm.Store(b, i, lane, attributes[e.Column(i)+lane])
		}
	}
}

// callEffect expands Spawn or Update, and returns what it leaves in the attributes.
func (c *compiler) callEffect(name *ast.Ident, attributes value) value {
	e, fn, at := c.effect, c.info.Uses[name].(*types.Func), name.Pos()
	var builtIns, params value
	for _, which := range contextBuiltIns {
		for lane := range which.Info().Width {
			builtIns = append(builtIns, vm.LoadBuiltIn(&c.Builder, which, lane))
		}
	}
	for i, p := range e.Parameters {
		for lane := range p.Width {
			params = append(params, vm.LoadParameter(&c.Builder, i, lane))
		}
	}
	contextType := c.info.TypeOf(name).(*types.Signature).Params().At(0).Type().Underlying().(*types.Pointer).Elem()
	context := c.local("c", contextType, c.shapeOf(contextType, at), builtIns)
	particle := c.local("p", e.particle, c.shapeOf(e.particle, at), attributes)
	c.expand(c.newFrame(fn, c.list(c.info.Instances[name].TypeArgs), at), []*place{
		c.valuePlace(types.NewPointer(contextType), at, c.addressOf(context)),
		c.valuePlace(types.NewPointer(e.particle), at, c.addressOf(particle)),
		c.valuePlace(e.params, at, params),
	})
	return c.load(particle)
}

// isIntrinsic reports whether a function is an instruction of the effect that is being lowered.
func (c *compiler) isIntrinsic(f *frame, fn *types.Func) bool {
	if c.effect == nil || !f.builtIn {
		return false
	}
	if fn.Pkg().Path() == fxPath {
		return f.decl.node.(*ast.FuncDecl).Body == nil
	}
	return fn.Name() == "Noise1" || fn.Name() == "Noise2" || fn.Name() == "Noise3"
}

func (c *compiler) intrinsic(fn *types.Func, args []*place) []value {
	switch fn.Name() {
	case "Random":
		return []value{{vm.Random(&c.Builder)}}
	case "Kill":
		vm.Kill(&c.Builder, c.boolean(true))
		return nil
	case "At":
		curve, result := c.curve(args[0]), value{}
		for lane := range c.effect.Curves[curve].Width {
			result = append(result, vm.Sample(&c.Builder, curve, lane, args[1].value[0]))
		}
		return []value{result}
	}
	return []value{{vm.Noise(&c.Builder, args[0].value...)}}
}

// isCurveLiteral reports whether an array holds the keys of a curve, which an effect treats as a table wherever it stands.
func (c *compiler) isCurveLiteral(t types.Type) bool {
	array, is := t.(*types.Array)
	return is && c.effect != nil && (fxName(array.Elem()) == "Key" || fxName(array.Elem()) == "Stop")
}

// curve returns the index of an fx.Curve or an fx.Gradient, which it declares if it is new.
func (c *compiler) curve(p *place) int {
	const notConstant = "the keys of a curve must be constants, and the call must name one curve: to choose between two, sample both"
	slice, keyType := c.load(p), p.goType.Underlying().(*types.Slice).Elem()
	length, known := c.ScalarBits(slice[lengthLeaf])
	if !known {
		panic(c.refusef(c.pos, notConstant))
	}
	curve := vm.Curve{Width: len(c.shapeOf(keyType, c.pos).leaves) - 1, Keys: make([]vm.Key, length)}
	for i := range curve.Keys {
		key := c.sliceElement(slice, keyType, c.integer(i), c.pos)
		whole := c.constantAt(key)
		if whole == 0 {
			panic(c.refusef(c.pos, notConstant))
		}
		words := c.wordsOf(c.unpack(nil, key.shape, whole))
		curve.Keys[i].Time = math.Float32frombits(words[0])
		floatsOf(curve.Keys[i].Value[:curve.Width], words[1:])
		node, _ := c.ScalarBits(key.selector)
		curve.Name = c.rootOf(uint32(node)).name
	}
	index, err := fxsettings.AddCurve(&c.effect.Declarations, curve)
	if err != nil {
		panic(c.refusef(c.pos, "%v", err))
	}
	return index
}
