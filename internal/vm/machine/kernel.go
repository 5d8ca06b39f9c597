package machine

// The kernel around a function of an effect. Each intrinsic becomes ordinary IR. What the
// function may change lives in private variables, which the optimizer turns into values:
// the kernel loads, computes and then stores, which is the shape that vectorizes best.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vm"
)

const groupSize = 64

// The words of the push constants.
const (
	deltaTimeUniform = iota
	keyUniform
	rowUniforms // the first emitter's row, from here on
)

type bufferKind uint8

const (
	columnBuffer bufferKind = iota
	birthBuffer
	ageBuffer
	idBuffer
	windowsBuffer
	killedBuffer
)

type buffer struct {
	kind  bufferKind
	index int // of a column
}

type kernel struct {
	builder
	*version
	src      *vm.Source
	function vm.Function
	mixed    bool // particles have emitters of their own
	readsRow bool

	entry  *gokernel.Entry
	lanes  []ir.Global // by column; 0 for one that the function does not name
	tables map[ir.Const]ir.Global
	row    []ir.Global // by word, likewise, if particles have emitters of their own
	age    ir.Global
	id     ir.Global // or 0 if the function draws nothing
	killed ir.Global
	err    error
}

func newKernel(src *vm.Source, f vm.Function, mixed bool) (*kernel, error) {
	module := gokernel.NewBuilder()
	module.Code = src.Module.Clone()
	module.Code.EntryPoints = nil
	module.Code.RemoveFunc(src.Funcs[1-f])
	funcs := slices.Collect(module.Code.Funcs())
	uniforms := gokernel.ArrayOf(rowUniforms+src.RowWords(), gokernel.Scalar(gokernel.Float32))
	entry, err := module.Declare(fmt.Sprint(src.Name, " ", f), [3]uint32{groupSize, 1, 1}, gokernel.Param{Role: gokernel.Uniform, Type: uniforms})
	if err != nil {
		return nil, err
	}
	k := &kernel{
		version: &version{stored: make([]bool, src.NumColumns())}, src: src, function: f, mixed: mixed,
		entry: entry, tables: map[ir.Const]ir.Global{},
		lanes: make([]ir.Global, src.NumColumns()), row: make([]ir.Global, src.RowWords()),
	}
	k.Func = entry.Func
	k.age, k.killed = k.private(ir.F32), k.private(ir.Bool)
	for _, f := range funcs {
		k.expandAll(f)
	}
	k.Builder = ir.Builder{Func: entry.Func, At: ir.Entry}
	k.body()
	entry.Finish()
	return k, k.err
}

func (k *kernel) private(t ir.Type) ir.Global {
	return k.Module.AddGlobal(ir.GlobalInfo{Type: k.Module.Pointer(spv.StorageClassPrivate, t)})
}

func (k *kernel) body() {
	k.loadRow()
	if k.id != 0 { // read within a rare branch, it would miss the cache
		k.Store(k.Global(k.id), k.Load(k.own(buffer{kind: idBuffer})))
	}
	age := buffer{kind: ageBuffer}
	if k.function == vm.Update {
		k.Store(k.Global(k.age), k.add(k.Load(k.own(age)), k.uniform(deltaTimeUniform)))
		for column, g := range k.lanes {
			if g != 0 {
				k.Store(k.Global(g), k.Load(k.own(buffer{columnBuffer, column})))
			}
		}
	}
	k.EmitImm(ir.OpCall, ir.Void, ir.Imm(k.src.Funcs[k.function]))
	for column, stored := range k.stored {
		if stored {
			k.Store(k.own(buffer{columnBuffer, column}), k.Load(k.Global(k.lanes[column])))
		}
	}
	if k.function == vm.Update {
		k.Store(k.own(age), k.Load(k.Global(k.age)))
	}
	k.Store(k.own(buffer{kind: killedBuffer}), k.pick(k.Load(k.Global(k.killed)), k.Splat(ir.U8, 1), k.Splat(ir.U8, 0)))
	k.Return()
}

// loadRow covers the words that the function reads of its emitter's row with windows.
func (k *kernel) loadRow() {
	places := make([]int, len(k.row)) // by word: where it is among the windows
	start := -windowWords
	for word, g := range k.row {
		if g != 0 && word >= start+windowWords {
			start = min(word, len(k.row)-windowWords)
			k.windows = append(k.windows, uintptr(4*start))
		}
		places[word] = windowWords*(len(k.windows)-1) + word - start
	}
	for word, g := range k.row {
		if g != 0 {
			k.Store(k.Global(g), k.wordOf(k.own(buffer{kind: windowsBuffer}), places[word]))
		}
	}
}

// own returns a pointer to the particle's element of a buffer, which it declares at its first use.
func (k *kernel) own(b buffer) ir.Value {
	binding := slices.Index(k.buffers, b)
	if binding < 0 {
		t := gokernel.Scalar(gokernel.Float32)
		switch b.kind {
		case idBuffer:
			t = gokernel.Scalar(gokernel.Uint32)
		case killedBuffer:
			t = gokernel.Scalar(gokernel.Uint8)
		case windowsBuffer:
			t = gokernel.ArrayOf(windowWords*len(k.windows), t)
		}
		if _, err := k.entry.Add(gokernel.Param{Role: gokernel.Slice, Type: t}); err != nil {
			k.err = err
		}
		binding, k.buffers = len(k.buffers), append(k.buffers, b)
	}
	return k.entry.Element(&k.Builder, 1+binding, k.entry.ID(&k.Builder, gokernel.GlobalID, 0))
}

func (k *kernel) wordOf(array ir.Value, word int) ir.Value {
	pointer := k.Module.Pointer(k.Module.Type(k.Type(array)).Storage, ir.F32)
	return k.Load(k.Emit(ir.OpAccess, pointer, array, k.word(uint32(word))))
}

func (k *kernel) uniform(word int) ir.Value { return k.wordOf(k.entry.Uniform(&k.Builder, 0), word) }

func (k *kernel) expandAll(f *ir.Func) {
	for b, info := range f.Blocks() {
		insts := info.Insts
		info.Insts, k.Builder = nil, ir.Builder{Func: f, At: b}
		for _, v := range insts {
			in, found := vm.IntrinsicOf(f, v)
			if !found {
				info.Insts = append(info.Insts, v)
			} else if result := k.expand(in, slices.Clone(f.Args(v))); f.Type(v) == ir.Void {
				f.Remove(v)
			} else {
				f.Replace(v, result)
			}
		}
	}
	f.Sweep()
}

func (k *kernel) expand(in vm.Intrinsic, args []ir.Value) ir.Value {
	switch in.Op {
	case vm.OpLoad, vm.OpStore:
		column := k.src.Column(in.Index) + in.Lane
		if k.lanes[column] == 0 {
			k.lanes[column] = k.private(ir.F32)
		}
		if in.Op == vm.OpLoad {
			return k.Load(k.Global(k.lanes[column]))
		}
		k.stored[column] = true
		return k.Store(k.Global(k.lanes[column]), args[0])
	case vm.OpKill:
		return k.Store(k.Global(k.killed), k.op(ir.OpOr, k.Load(k.Global(k.killed)), args[0]))
	case vm.OpRandom:
		if in.Index == vm.Unnumbered {
			k.err = k.Errorf(0, "a random draw has no number")
		}
		if k.id == 0 {
			k.id = k.private(ir.U32)
		}
		return k.draw(k.Emit(ir.OpBitcast, ir.U32, k.uniform(keyUniform)), k.Load(k.Global(k.id)), uint32(in.Index))
	case vm.OpNoise:
		return k.noise(args)
	case vm.OpCurve:
		return k.sample(in.Index, in.Lane, args[0])
	}
	return k.read(in)
}

// read returns a lane of a built-in or a parameter.
func (k *kernel) read(in vm.Intrinsic) ir.Value {
	word, inRow := k.src.RowWordOf(in)
	k.readsRow = k.readsRow || inRow
	switch which := vm.BuiltIn(in.Index); {
	case inRow && k.mixed:
		if k.row[word] == 0 {
			k.row[word] = k.private(ir.F32)
		}
		return k.Load(k.Global(k.row[word]))
	case inRow:
		return k.uniform(rowUniforms + word)
	case in.StartsAsZero(k.function):
		return k.float(0)
	case which == vm.DeltaTime:
		return k.uniform(deltaTimeUniform)
	case which == vm.Age:
		return k.Load(k.Global(k.age))
	default:
		return k.Load(k.own(buffer{birthBuffer, which.Info().Word + in.Lane}))
	}
}
