package build

// What a kernel gets from its launch and gives back: ids, uniforms and buffers.

import (
	"unicode"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

// Buffer is an input, an output, a list or a reduction.
type Buffer struct {
	origin origin
	index  int // among the parameters
	typ    Type
}

// Type returns the type of the buffer's elements, which is zero if the call that should have declared it failed.
func (buf Buffer) Type() Type { return buf.typ }

// param is what the builder knows of a parameter besides its declaration.
type param struct {
	use    use
	length ir.Value // of a slice, once it has been asked for
}

// use is a set of the ways in which a parameter can be declared.
type use uint8

const (
	uniform use = 1 << iota
	input
	output
	list
	reduction
)

var useNames = [...]string{
	input: "an input", output: "an output", input | output: "an input or an output", list: "a list", reduction: "a reduction",
}

// Combiner says what a reduction makes of its values.
type Combiner uint8

// The combiners.
const (
	Sum Combiner = iota + 1
	Min
	Max
)

// Input declares a slice that the kernel only reads. Like every parameter, it has a
// name of its own, which is made of letters, digits and underscores.
func (b *Builder) Input(name string, t Type) Buffer {
	return b.declare(b.begin("Input"), name, t, input, gokernel.Slice)
}

// Output declares a slice that the kernel writes, and may read.
func (b *Builder) Output(name string, t Type) Buffer {
	return b.declare(b.begin("Output"), name, t, output, gokernel.Slice)
}

// List declares a buffer for [Builder.Append]. Its argument is a *lane.Append.
func (b *Builder) List(name string, t Type) Buffer {
	return b.declare(b.begin("List"), name, t, list, gokernel.Append)
}

// Reduction declares a buffer for [Builder.Reduce], of type Int32, Uint32 or
// Float32. Its argument is a *lane.Sum, a *lane.Min or a *lane.Max.
func (b *Builder) Reduction(name string, t Type, how Combiner) Buffer {
	if !b.begin("Reduction") {
		return Buffer{}
	}
	if how < Sum || how > Max {
		b.fail("the combiner is %d, not Sum, Min or Max", how)
		return Buffer{}
	}
	return b.declare(true, name, t, reduction, [...]gokernel.Role{Sum: gokernel.Sum, Min: gokernel.Min, Max: gokernel.Max}[how])
}

// Uniform declares a parameter that is the same for all invocations of a run, and returns its value.
func (b *Builder) Uniform(name string, t Type) Value {
	declared := b.declare(b.begin("Uniform"), name, t, uniform, gokernel.Uniform)
	if b.Err() != nil {
		return Value{}
	}
	top := b.top()
	return b.everywhere(t, b.module.DecodeUniform(top, t.inGo(), top.Load(b.entry.Uniform(top, declared.index))))
}

func (b *Builder) declare(ok bool, name string, t Type, u use, role gokernel.Role) Buffer {
	if !ok || !b.checkKernel() || !b.checkName(name) || !b.checkType(t) {
		return Buffer{}
	}
	if place, taken := b.names[name]; taken {
		b.fail("%s was already declared at %s", name, b.describe(place))
		return Buffer{}
	}
	index, err := b.entry.Add(gokernel.Param{Name: name, Role: role, Type: t.inGo()})
	if err != nil {
		b.fail("%w", err)
		return Buffer{}
	}
	b.names[name], b.params = b.code.Source.Pos, append(b.params, param{use: u})
	return Buffer{origin{builder: b, place: b.code.Source.Pos}, index, t}
}

// checkName keeps out the dots and brackets that mean something where arguments are given by name.
func (b *Builder) checkName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return b.fail("the name %q is not a letter or an underscore followed by more of those and digits", name)
		}
	}
	return name != "" || b.fail("the name is empty")
}

// top appends to the entry block, which runs before everything that is still to be added.
func (b *Builder) top() *ir.Builder {
	return &ir.Builder{Func: b.code.Func, At: ir.Entry, Source: b.code.Source}
}

// GlobalID returns the invocation's place in the launch, an Int32. The axis is 0, 1 or 2 for x, y or z.
func (b *Builder) GlobalID(axis int) Value { return b.id(b.begin("GlobalID"), gokernel.GlobalID, axis) }

// LocalID is like [Builder.GlobalID] for the invocation's place in its workgroup.
func (b *Builder) LocalID(axis int) Value { return b.id(b.begin("LocalID"), gokernel.LocalID, axis) }

// GroupID is like [Builder.GlobalID] for the place of the workgroup in the launch.
func (b *Builder) GroupID(axis int) Value { return b.id(b.begin("GroupID"), gokernel.GroupID, axis) }

func (b *Builder) id(ok bool, which gokernel.ID, axis int) Value {
	if !ok || !b.checkKernel() {
		return Value{}
	}
	if axis < 0 || axis > 2 {
		b.fail("the axis is %d, not 0, 1 or 2", axis)
		return Value{}
	}
	return b.everywhere(Int32, b.entry.ID(b.top(), which, axis))
}

func (b *Builder) checkBuffer(buf Buffer, want use) bool {
	if !b.usable("Buffer", buf.origin) {
		return false
	}
	is := b.params[buf.index].use
	return is&want != 0 || b.fail("%s is %s, not %s", b.entry.Params[buf.index].Name, useNames[is], useNames[want])
}

// Len returns the length of an input or an output, an Int32.
func (b *Builder) Len(buf Buffer) Value {
	if !b.begin("Len") || !b.checkBuffer(buf, input|output) {
		return Value{}
	}
	return b.everywhere(Int32, b.length(buf))
}

func (b *Builder) length(buf Buffer) ir.Value {
	p := &b.params[buf.index]
	if p.length == 0 {
		p.length = b.entry.Length(b.top(), buf.index)
	}
	return p.length
}

// Load returns buf[index] of an input or an output. The index is of any integer type, and the run fails if it is out of range.
func (b *Builder) Load(buf Buffer, index Value) Value {
	if !b.begin("Load", index) || !b.checkBuffer(buf, input|output) || !b.checkInteger("index", index) {
		return Value{}
	}
	return b.value(buf.typ, b.module.Decode(&b.code, buf.typ.inGo(), b.code.Load(b.element(buf, index))))
}

// Store sets buf[index] of an output to x. The index is as for [Builder.Load].
func (b *Builder) Store(buf Buffer, index, x Value) {
	if b.begin("Store", index, x) && b.checkBuffer(buf, output) && b.checkInteger("index", index) && b.checkIs("value", x, buf.typ) {
		b.code.Store(b.element(buf, index), b.stored(x))
	}
}

func (b *Builder) element(buf Buffer, index Value) ir.Value {
	index = b.toWord(index)
	gokernel.CheckIndex(&b.code, index.id, b.length(buf))
	return b.entry.Element(&b.code, buf.index, index.id)
}

func (b *Builder) stored(x Value) ir.Value { return b.module.Encode(&b.code, x.typ.inGo(), x.id) }

// Append adds x to a list. On the CPU the records come in order of global id, so lists that are appended to together line up.
func (b *Builder) Append(buf Buffer, x Value) {
	if b.begin("Append", x) && b.checkBuffer(buf, list) && b.checkIs("value", x, buf.typ) {
		b.entry.Append(&b.code, buf.index, b.stored(x))
	}
}

// Reduce adds x to the values that a reduction combines. The result has the same bits on any number of threads.
func (b *Builder) Reduce(buf Buffer, x Value) {
	if b.begin("Reduce", x) && b.checkBuffer(buf, reduction) && b.checkIs("value", x, buf.typ) {
		b.entry.Reduce(&b.code, buf.index, x.id)
	}
}
