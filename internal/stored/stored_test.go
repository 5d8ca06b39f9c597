package stored

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
)

const source = `package p

import "github.com/weft/weft/lane"

type Cell struct {
	On   bool
	At   [2]lane.Vec2
	Rank int
}

func find(in []int32, n int32) int32 {
	for i := range in {
		for j := range i {
			if in[i]+in[j] == n {
				return int32(i * j)
			}
		}
	}
	return -1
}

//weft:kernel size=4,2
func Pairs(t lane.Thread, in, out []int32) { out[t.Global.X] = find(in, out[t.Global.X]) }

//weft:kernel size=8
func Everything(t lane.Thread, c Cell, cells []Cell, kept *lane.Append[Cell], top *lane.Max[int32], s *lane.Shared[[8]int16]) {
	s.Value[t.Index] = 1
	kept.Append(cells[c.Rank])
	top.Add(3)
}
`

func compile(t *testing.T) *gokernel.Module {
	t.Helper()
	program, err := gofront.Compile(&gofront.Source{Package: gofront.Package{Path: "p", Files: []gofront.File{{Name: "p.go", Text: []byte(source)}}}})
	if err != nil {
		t.Fatal(err)
	}
	return program.Module
}

func encode(t *testing.T, m *gokernel.Module, kernel int) string {
	t.Helper()
	text, err := Encode(m, kernel)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func decode(t *testing.T, text string) *gokernel.Module {
	t.Helper()
	m, err := Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDescriptionsSurvive(t *testing.T) {
	m := compile(t)
	for i, want := range m.Kernels {
		text := encode(t, m, i)
		if again := encode(t, compile(t), i); again != text {
			t.Errorf("%s is stored in two ways", want.Name)
		}
		got := decode(t, strings.ReplaceAll(text, "\n", "\r\n"))
		if diff := cmp.Diff([]*gokernel.Kernel{want}, got.Kernels, cmpopts.IgnoreUnexported(gokernel.Type{}), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
		// Everything never reads its shared memory, so the optimizer drops it.
		if whole := got.Code.RunsWholeGroups(got.Code.EntryPoints[0]); whole != (want.Name == "Everything") {
			t.Errorf("%s runs whole workgroups: %t", want.Name, whole)
		}
	}
}

func TestResultsAndFaultsSurvive(t *testing.T) {
	code := decode(t, encode(t, compile(t), 0)).Code
	p, err := interp.New(code, code.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	words := func(list ...int32) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, list)
		return data
	}
	d := &launch.Dispatch{Groups: [3]uint32{1, 1, 1}, Size: [3]uint32{3, 1, 1}, Threads: 1, Buffers: []launch.Buffer{
		{Data: words(1, 2, 4, 8)}, {Slot: launch.Slot{Binding: 1}, Data: words(12, 7, 6)},
	}}
	if err := p.Run(context.Background(), d); err != nil || !slices.Equal(d.Buffers[1].Data, words(6, -1, 2)) {
		t.Errorf("got %d, %v", d.Buffers[1].Data, err)
	}
	d.Size[0] = 4
	const want = "p.go:23: index 3 is out of range for length 3, in invocation (3, 0, 0)"
	if fault, _ := errors.AsType[*launch.Fault](p.Run(context.Background(), d)); fault == nil || fault.Error() != want {
		t.Errorf("got %v, want %s", fault, want)
	}
}

// Pairs returns from two loops at once, for which valid SPIR-V would need a flag.
func TestExitsNeedNoFlags(t *testing.T) {
	shape := func(code *ir.Module) (counts [ir.NumOps]int) {
		code.EntryPoints = code.EntryPoints[:1]
		if err := opt.Run(code, opt.Legalize, opt.Options{}); err != nil {
			t.Fatal(err)
		}
		for _, block := range code.Func(code.EntryPoints[0].Func).Blocks() {
			for v := range block.All() {
				counts[code.Func(code.EntryPoints[0].Func).Op(v)]++
			}
		}
		return counts
	}
	m := compile(t)
	got, want := shape(decode(t, encode(t, m, 0)).Code), shape(m.Code)
	for _, op := range []ir.Op{ir.OpPhi, ir.OpBranch, ir.OpSwitch, ir.OpCheck} {
		if got[op] != want[op] {
			t.Errorf("%s: %d when stored, and %d in the source", op, got[op], want[op])
		}
	}
}

func TestNumbersNeverChange(t *testing.T) {
	const want = "none check append reduce saddfits ssubfits smulfits uaddfits umulfits umulhi smulhi significand exponent tohalf fromhalf"
	for number, name := range strings.Fields(want) {
		if extended[number].String() != name {
			t.Errorf("instruction %d is %s, and was %s", number, extended[number], name)
		}
	}
	kinds := []gokernel.Kind{gokernel.Bool, gokernel.Int, gokernel.Uint, gokernel.Int8, gokernel.Int16, gokernel.Int32, gokernel.Int64,
		gokernel.Uint8, gokernel.Uint16, gokernel.Uint32, gokernel.Uint64, gokernel.Float32, gokernel.Float64, gokernel.Array, gokernel.Struct}
	for i, kind := range kinds {
		if int(kind) != i+1 {
			t.Errorf("kind %d was %d", kind, i+1)
		}
	}
}

func TestBadTextIsAClearError(t *testing.T) {
	text := encode(t, compile(t), 1)
	body, err := unseal(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ text, want string }{
		{"", "damaged, so run weft gen again: it lacks its header"},
		{base64.StdEncoding.EncodeToString([]byte("something else")), "it lacks its header"},
		{text[:200] + "<<<" + text[200:], "damaged"},
		{text[:101] + text[202:], "its checksum is wrong"},
		{seal(0, body), "its version is 0"},
		{seal(version+1, body), "has version 2, and this release of weft reads up to 1"},
		{seal(version, body[:30]), "damaged"},
		{seal(version, body[:len(body)-9]), "damaged"},
	} {
		if _, err := Decode(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzDecode gets past the checksum. What opens has to verify, and nothing may panic.
func FuzzDecode(f *testing.F) {
	launchers, err := os.ReadFile("version1/launchers.go")
	if err != nil {
		f.Fatal(err)
	}
	body, err := unseal(strings.Split(string(launchers), "`")[1])
	if err != nil {
		f.Fatal(err)
	}
	for at := 0; at < len(body); at += 37 {
		f.Add(slices.Replace(slices.Clone(body), at, at+1, body[at]+3))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if m, err := Decode(seal(version, body)); err == nil {
			if err := ir.Verify(m.Code); err != nil {
				t.Fatal(err)
			}
		} else if m != nil {
			t.Fatal("a module came with the error")
		}
	})
}

func TestCopiedSlicesSurvive(t *testing.T) {
	m := compile(t)
	m.Kernels[0].Params[1].Copied = true
	got := decode(t, encode(t, m, 0)).Kernels[0].Params
	if got[0].Copied || !got[1].Copied || got[1].Role != gokernel.Slice {
		t.Errorf("got %+v", got)
	}
}
