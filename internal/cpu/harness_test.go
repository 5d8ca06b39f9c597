package cpu_test

// What the tests share: memory in which a stray access faults, and the comparison
// of machine code with the interpreter.

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/guard"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
)

// timeLimit is only there so that an endless loop fails with a name. It allows for an emulator on a busy machine.
const timeLimit = 2 * time.Minute

// variants are the ways to compile that must all give the same bits.
var variants = []cpu.Options{
	{Check: true}, {Check: true, Vectors: 4, Registers: 4}, {Check: true, Vectors: 1}, {Check: true, Vectors: 2, Registers: 4},
	{Check: true, Vectors: 8}, {Check: true, Registers: 4}, {Check: true, Vectors: 2}, {Check: true, Vectors: 1, Registers: 4},
}

func nameOf(o cpu.Options) string {
	return fmt.Sprintf("vectors %d, registers %d", o.Vectors, o.Registers)
}

func needBackEnd(t testing.TB) {
	t.Helper()
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
}

func read(text string) (*ir.Module, error) {
	m, err := irtext.Parse(text)
	if err != nil {
		return nil, err
	}
	return m, ir.Verify(m)
}

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := read(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return m
}

// compile leaves m as it is, and turns a panic into an error.
func compile(m *ir.Module, options cpu.Options) (k *cpu.Kernel, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	m = m.Clone()
	return cpu.Compile(m, m.EntryPoints[0], options)
}

func mustCompile(t testing.TB, text string, options cpu.Options) *cpu.Kernel {
	t.Helper()
	needBackEnd(t)
	k, err := compile(parse(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}

// runner is a kernel on either device.
type runner interface {
	Run(ctx context.Context, d *launch.Dispatch) error
}

// runGuarded runs a dispatch on copies of its buffers that touch a guard page, at
// their ends or at their starts, and returns what they hold afterwards, and
// then their counts of records. Buffers that begin at one address still do, and one
// that is not at a multiple of 4 bytes need not be.
func runGuarded(kernel runner, d launch.Dispatch, atEnd bool) (results [][]byte, err error) {
	copies, buffers := map[*byte][]byte{}, make([]launch.Buffer, len(d.Buffers))
	for i, b := range d.Buffers {
		if buffers[i] = b; len(b.Data) == 0 {
			continue
		}
		if copies[&b.Data[0]] == nil {
			memory, free, err := guard.Alloc(len(b.Data), 1<<bits.TrailingZeros(uint(uintptr(unsafe.Pointer(&b.Data[0])))|4), atEnd)
			if err != nil {
				return nil, err
			}
			defer free()
			copies[&b.Data[0]] = memory[:copy(memory, b.Data)]
		}
		buffers[i].Data = copies[&b.Data[0]][:len(b.Data)]
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	d.Buffers = buffers
	err = kernel.Run(ctx, &d)
	var counts []uint32
	for _, b := range buffers {
		results, counts = append(results, slices.Clone(b.Data)), append(counts, uint32(b.Appended))
	}
	return append(results, bytesOf(counts...)), err
}

func interpret(m *ir.Module, d launch.Dispatch, options cpu.Options) ([][]byte, error) {
	program, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		return nil, err
	}
	d.Threads, program.CheckBounds = 1, options.CheckBounds
	return runGuarded(program, d, true)
}

func firstDifference(got, want [][]byte) error {
	for i := range want {
		for at := range want[i] {
			if got[i][at] != want[i][at] {
				return fmt.Errorf("word %d of buffer %d is %#x, and the interpreter has %#x", at/4, i, wordAt(got[i], at/4), wordAt(want[i], at/4))
			}
		}
	}
	return nil
}

// wordAt pads a last, partial word with zeros.
func wordAt(data []byte, i int) uint32 {
	var word [4]byte
	copy(word[:], data[4*i:])
	return binary.LittleEndian.Uint32(word[:])
}

func bytesOf(words ...uint32) []byte {
	data := make([]byte, 0, 4*len(words))
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

// dispatchOf binds buffers in order.
func dispatchOf(groups uint32, buffers ...[]byte) *launch.Dispatch {
	d := &launch.Dispatch{Groups: [3]uint32{groups, 1, 1}, Threads: 1}
	for i, data := range buffers {
		d.Buffers = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(i)}, Data: data})
	}
	return d
}
