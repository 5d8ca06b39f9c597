package interp_test

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
)

// goKernel prepares an exact kernel of 4 by 2 invocations, whose body has the ids %x and %y.
func goKernel(t *testing.T, declarations, body string) *interp.Program {
	t.Helper()
	m, err := irtext.Parse(declarations + `
global @id: ptr<Input, vec3<u32>> [BuiltIn GlobalInvocationId]
entry @main(@id) [LocalSize 4 2 1, exact]
func @main() {
start:
  %ids = load @id
  %x = extract %ids, 0
  %y = extract %ids, 1
` + body + "\nreturn\n}")
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sized(x, y uint32, threads int, buffers ...[]byte) *launch.Dispatch {
	d := dispatch([3]uint32{(x + 3) / 4, (y + 1) / 2, 1}, buffers...)
	d.Size, d.Threads = [3]uint32{x, y, 1}, threads
	return d
}

func mustRun(t *testing.T, p *interp.Program, d *launch.Dispatch) {
	t.Helper()
	if err := p.Run(t.Context(), d); err != nil {
		t.Fatal(err)
	}
}

func TestRecordsComeInOrderOfGlobalID(t *testing.T) {
	p := goKernel(t, "buffer @out: u8", "%a: u8 = uconvert %x\n%b: u8 = uconvert %y\nappend @out, %a\nappend @out, %b")
	want := []byte{99}
	for y := range byte(5) {
		for x := range byte(23) {
			want = append(want, x, y)
		}
	}
	for _, threads := range []int{1, 3, 16} {
		for _, room := range []int{1, 2, 50, len(want)} {
			memory := slices.Repeat([]byte{99}, len(want)+2)
			d := sized(23, 5, threads, memory[1:][:room])
			d.Buffers[0].Appended = 1
			mustRun(t, p, d)
			whole := slices.Concat([]byte{99}, want[:room], slices.Repeat([]byte{99}, len(want)+1-room))
			if got := d.Buffers[0].Appended; got != uint64(len(want)) || !slices.Equal(memory, whole) {
				t.Errorf("%d threads, room for %d: got %d records, %v", threads, room, got, memory)
			}
		}
	}
}

func TestReductions(t *testing.T) {
	const floats = "%big = select %first, 16777216.0, 1.0\n%v = copy %big"
	const ints = "%v = isub %x, 7u"
	for _, c := range []struct {
		name, typ, value, how string
		before, want          uint32
	}{
		{"sum", "u32", ints, "1", 5, 5 + 4950 - 700},
		{"signed min", "u32", ints, "2", 0, 1<<32 - 7},
		{"signed max", "u32", ints, "3", 0, 92},
		{"unsigned min", "u32", ints, "4", 3, 0},
		{"unsigned max", "u32", ints, "5", 3, 1<<32 - 1},
		{"exact sum", "f32", floats, "6", math.Float32bits(1), math.Float32bits(16777316)},
		{"min with the old value", "f32", floats, "7", math.Float32bits(0.5), math.Float32bits(0.5)},
		{"max", "f32", floats, "8", 0, math.Float32bits(16777216)},
	} {
		p := goKernel(t, "type T = struct {"+c.typ+" [offset 0]}\nglobal @out: ptr<StorageBuffer, T> [Binding 0]",
			"%first = ieq %x, 0u\n"+c.value+"\nreduce @out, %v, "+c.how)
		for _, threads := range []int{1, 7} {
			out := binary.LittleEndian.AppendUint32(nil, c.before)
			if mustRun(t, p, sized(100, 1, threads, out)); binary.LittleEndian.Uint32(out) != c.want {
				t.Errorf("%s on %d threads: got %#x, want %#x", c.name, threads, binary.LittleEndian.Uint32(out), c.want)
			}
		}
	}
}

func TestOnlyBarriersAndSharedMemoryRoundUp(t *testing.T) {
	for body, want := range map[string]uint64{"": 15, "barrier 2u, 2u, 0u": 32, "store @shared, %x": 32} {
		d := sized(5, 3, 2, nil)
		mustRun(t, goKernel(t, "buffer @out: u32\nglobal @shared: ptr<Workgroup, u32>", body+"\nappend @out, %x"), d)
		if got := d.Buffers[0].Appended; got != want {
			t.Errorf("%q: %d invocations ran, want %d", body, got, want)
		}
	}
}

func TestTheLowestInvocationsFirstFaultIsReported(t *testing.T) {
	// The first workgroup has a fault at (0, 1), and a later one at (41, 0).
	const checks = `%rows = imul %y, 100u
%i = iadd %rows, %x
%ok = ult %i, 41u
check %ok, %i, 41u, 1 [at "k.go" 7 3]
check %ok, 0u, 0u, 4 [at "k.go" 8]
`
	const spin = "jump head\nhead: loop merge done continue head\n"
	want := launch.Fault{Kind: launch.FaultIndex, File: "k.go", Line: 7, Column: 3, Invocation: [3]uint32{41, 0, 0}, A: 41, B: 41}
	for name, after := range map[string]string{"ends": "", "goes on for ever": spin + "branch %ok, done, head\ndone:"} {
		for _, threads := range []int{1, 8} {
			err := goKernel(t, "", checks+after).Run(t.Context(), sized(1<<30, 4, threads))
			if got, _ := errors.AsType[*launch.Fault](err); got == nil || *got != want {
				t.Errorf("%s, on %d threads: got %v", name, threads, err)
			}
		}
	}
}

func TestAWorkgroupThatNeverEndsAfterAFaultIsGivenUp(t *testing.T) {
	p := goKernel(t, "", "%ok = ine %x, 2u\ncheck %ok, 0u, 0u, 7\njump head\nhead: loop merge done continue head\nbarrier 2u, 2u, 0u\nbranch false, done, head\ndone:")
	if err := p.Run(t.Context(), sized(4, 2, 1)); err == nil || !strings.Contains(err.Error(), "panicked, in invocation (2, 0, 0)") {
		t.Errorf("got %v", err)
	}
}

func TestCheckBounds(t *testing.T) {
	const declarations = `buffer @rows: vec3<u32>
type Fixed = struct {u32 [offset 0], u32 [offset 40]}
global @fixed: ptr<StorageBuffer, Fixed> [Binding 0]
global @shared: ptr<Workgroup, array<u32, 2>>`
	for body, want := range map[string]string{
		"%p = access @rows, 0, %x, 0\n%v = load %p":                                  "index 2 is out of range for length 1, in invocation (2, 0, 0)",
		"%p = access @rows, 0, 1u, %x\nstore %p, 1u":                                 "index 1 is out of range for length 1, in invocation (2, 0, 0)",
		"%p = access @rows, 0, -3\n%q = access %p, 0\nstore %q, 1u":                  "index -3 is out of range for length 1, in invocation (0, 0, 0)",
		"%p = access @shared, %x\n%v = atomicadd %p, 2u, 0u, 1u":                     "index 2 is out of range for length 2",
		"%l: ptr<Function, array<u32, 3>> = local\n%p = access %l, %x\nstore %p, 1u": "index 3 is out of range for length 3",
		"%p = access @fixed, 1\n%v = load %p":                                        "index 10 is out of range for length 6",
		"%p = access @rows, 0, 1u, 1\nstore %p, 1u":                                  "",
		"%p = access @rows, 0, 1000u":                                                "",
	} {
		p := goKernel(t, declarations, body)
		mustRun(t, p, sized(4, 1, 1, make([]byte, 24)))
		p.CheckBounds = true
		if err := p.Run(t.Context(), sized(4, 1, 1, make([]byte, 24))); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n\tgot %v, want %q", body, err, want)
		}
	}
}
