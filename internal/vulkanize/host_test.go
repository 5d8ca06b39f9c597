package vulkanize_test

// A host that knows only the documented layout, and runs the SPIR-V on the CPU.

import (
	"context"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/vulkanize"
)

type shader struct {
	*gokernel.Kernel
	*vulkanize.Layout
	binary []byte
}

func build(t *testing.T, m *gokernel.Module, name string, fastMath bool) shader {
	t.Helper()
	i := slices.IndexFunc(m.Kernels, func(k *gokernel.Kernel) bool { return k.Name == name })
	binary, layout, err := vulkanize.Kernel(m, i, vulkanize.Options{FastMath: fastMath, Check: true})
	if err != nil {
		t.Fatal(err)
	}
	return shader{m.Kernels[i], layout, binary}
}

func (s shader) validate(t *testing.T) {
	t.Helper()
	t.Run("valid", func(t *testing.T) { spirvtest.Validate(t, s.binary) })
}

func (s shader) code(t *testing.T) *ir.Module {
	t.Helper()
	m, err := spirv.Read(s.binary)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

type device func(t *testing.T, s shader, d *launch.Dispatch) error

var devices = map[string]device{"strict": runStrictly, "cpu": runOnCPU}

func runOnCPU(t *testing.T, s shader, d *launch.Dispatch) error {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	m := s.code(t)
	k, err := cpu.Compile(m, m.EntryPoints[0], cpu.Options{})
	if err != nil {
		return err
	}
	defer k.Close()
	return k.Run(context.Background(), d)
}

// runStrictly interprets a shader, and fails on what Vulkan leaves undefined, where weft would give an answer.
func runStrictly(t *testing.T, s shader, d *launch.Dispatch) error {
	m := s.code(t)
	for f := range m.Funcs() {
		for at, block := range f.Blocks() {
			insts := block.Insts
			block.Insts = nil
			for _, v := range insts {
				requireDefined(&ir.Builder{Func: f, At: at, Source: f.Inst(v).Source}, v)
				f.Append(at, v)
			}
		}
	}
	return interpret(m, d)
}

func interpret(m *ir.Module, d *launch.Dispatch) error {
	p, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		return err
	}
	return p.Run(context.Background(), d)
}

func requireDefined(b *ir.Builder, v ir.Value) {
	args := slices.Clone(b.Args(v))
	require := func(op ir.Op, x, y ir.Value) { gokernel.Check(b, launch.FaultPanic, b.Emit(op, ir.Bool, x, y), 0, 0) }
	word := func(n uint64) ir.Value { return b.Splat(ir.U32, n) }
	like := func(i int, n uint64) ir.Value { return b.Splat(b.Type(args[i]), n&b.Type(args[i]).Mask()) }
	float := func(x float64) ir.Value { return like(0, b.Type(args[0]).FloatBits(x)) }
	switch op := b.Op(v); op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		require(ir.OpULt, args[1], like(1, uint64(b.Type(v).Bits())))
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv:
		if require(ir.OpINe, args[1], like(1, 0)); op == ir.OpSDiv {
			require(ir.OpOr, b.Emit(ir.OpINe, ir.Bool, args[0], like(0, b.Type(v).SignBit())), b.Emit(ir.OpINe, ir.Bool, args[1], like(1, 1<<64-1)))
		}
	case ir.OpSRem, ir.OpSMod:
		require(ir.OpSLe, like(0, 0), args[0])
		require(ir.OpSLt, like(1, 0), args[1])
	case ir.OpFToS:
		require(ir.OpFLe, float(-float64(b.Type(v).SignBit())), args[0])
		require(ir.OpFLt, args[0], float(float64(b.Type(v).SignBit())))
	case ir.OpFToU:
		require(ir.OpFLt, float(-1), args[0])
		require(ir.OpFLt, args[0], float(2*float64(b.Type(v).SignBit())))
	default:
		if (op == ir.OpLoad || op == ir.OpStore || op.IsAtomic()) && b.Op(args[0]) == ir.OpAccess {
			chain := slices.Clone(b.Args(args[0]))
			switch whole := b.Module.Elem(b.Type(chain[0])); {
			case b.Module.Kind(whole) == ir.KindArray:
				count, _ := b.Module.NumParts(whole)
				require(ir.OpULt, chain[1], word(count))
			case len(chain) == 3:
				require(ir.OpULt, chain[2], b.EmitImm(ir.OpArrayLength, ir.U32, 0, chain[0]))
			}
		}
	}
}

// open returns the memory of a slice, an append buffer or a reduction, or a copy of a uniform's.
func open(arg any) gokernel.Argument {
	if state, found := gokernel.OpenState(arg); found {
		return state
	}
	v := reflect.ValueOf(arg)
	if v.Kind() != reflect.Slice {
		v = reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v)
	}
	elem := v.Type().Elem()
	return gokernel.Argument{Elem: elem, Data: unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(elem.Size()))}
}

func (s shader) mustRun(t *testing.T, on device, size [3]uint32, args []any) {
	t.Helper()
	if fault := s.run(t, on, size, args); fault != nil {
		t.Fatal(fault)
	}
}

// run launches a shader on arguments that leave out shared memory, and returns the lowest fault.
func (s shader) run(t *testing.T, on device, size [3]uint32, args []any) *launch.Fault {
	t.Helper()
	if unsafe.Sizeof(0) != 8 {
		t.Skip("the buffers have the layout of 64-bit Go")
	}
	d := &launch.Dispatch{Threads: 2, Push: make([]byte, s.ArgumentBytes)}
	bind := func(binding int, data []byte) []byte {
		words := make([]byte, max(4, (len(data)+3)&^3))
		copy(words, data)
		d.Buffers = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(binding)}, Data: words})
		return words
	}
	status := bind(s.StatusBinding, make([]byte, s.StatusBytes))
	for axis, n := range size {
		d.Groups[axis] = (n + s.Size[axis] - 1) / s.Size[axis]
		binary.LittleEndian.PutUint32(d.Push[s.SizeOffset+4*axis:], n)
	}
	for i, arg := range args {
		place, memory := s.Layout.Params[i], open(arg)
		if place.Binding == vulkanize.None {
			copy(d.Push[place.Offset:], memory.Data)
			continue
		}
		if place.Offset != vulkanize.None {
			binary.LittleEndian.PutUint32(d.Push[place.Offset:], uint32(len(memory.Data)/int(memory.Elem.Size())))
		}
		words := bind(place.Binding, memory.Data)
		defer func() {
			if n := copy(memory.Data, words); slices.Max(append(words[n:], 0)) != 0 {
				t.Errorf("argument %d was written past its end", i)
			}
			if memory.Needed != nil {
				*memory.Needed = uint64(binary.LittleEndian.Uint32(status[place.Count:]))
			}
		}()
	}
	if s.ArgumentBinding != vulkanize.None {
		bind(s.ArgumentBinding, d.Push)
		d.Push = nil
	}
	if err := on(t, s, d); err != nil {
		t.Fatal(err)
	}
	return s.lowestFault(status)
}

func (s shader) lowestFault(status []byte) (lowest *launch.Fault) {
	for i := range min(int(binary.LittleEndian.Uint32(status)), vulkanize.MaxFaults) {
		word := func(n int) uint32 {
			return binary.LittleEndian.Uint32(status[s.FaultsOffset+4*(vulkanize.FaultWords*i+n):])
		}
		f := &launch.Fault{Invocation: [3]uint32{word(0), word(1), word(2)}, Kind: launch.FaultKind(word(3)), File: s.Files[word(4)], Line: word(5), A: word(6), B: word(7)}
		if f.Before(lowest) {
			lowest = f
		}
	}
	return lowest
}
