package cpu_test

// What the back end refuses, and how large a kernel may be.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/launch"
)

// moduleText stores %r, which the body computes from %x.
func moduleText(declarations, modes, body string) string {
	return fmt.Sprintf(`buffer @data: u32
%s
entry @main [%s]
func @main() {
%%p = access @data, 0, 0
%%x = load %%p
%s
store %%p, %%r
return
}`, declarations, modes, body)
}

const (
	alone     = "LocalSize 1 1 1"
	loadOther = "%q = access @other, 0, %x\n%r = load %q"
	// throughMemory keeps the array that %v points to from being split.
	throughMemory = "%q = access %v, %x\nstore %q, 1u\n%s = access %v, 5\n%r = load %s"
)

func otherBuffer(member string) string {
	return "type Other = struct {" + member + "} [Block]\nglobal @other: ptr<StorageBuffer, Other> [DescriptorSet 0, Binding 1]"
}

func sharedText(words int) string {
	return moduleText(fmt.Sprintf("global @v: ptr<Workgroup, array<u32, %d>>", words), alone, "%v = copy @v\n"+throughMemory)
}

func localText(words int, modes, more string) string {
	return moduleText("", modes, fmt.Sprintf("%%v: ptr<Function, array<u32, %d>> = local\n%s\n%s", words, throughMemory, more))
}

func TestRefusals(t *testing.T) {
	needBackEnd(t)
	for want, text := range map[string]string{
		"OpReadClockKHR": moduleText("", alone, "%t: vec2<u32> = foreign OpReadClockKHR(_) 3u\n%r = extract %t, 0"),
		"OpKill":         "entry @main [LocalSize 1 1 1]\nfunc @main() {\nforeign OpKill\n}",
		"Dim is SubpassData": moduleText("type Image = foreign OpTypeImage(type f32 6 0 0 0 2 1)\n"+
			"global @image: ptr<UniformConstant, Image> [DescriptorSet 0, Binding 1]", alone,
			"%i = load @image\n%s: vec2<u32> = foreign OpImageQuerySize %i\n%r = extract %s, 0"),
		"variable other: the buffer has no binding": moduleText(strings.Split(otherBuffer("array<u32, stride 4> [offset 0]"), " [Desc")[0], alone, loadOther),
		"multiple of 4 bytes":                       moduleText(otherBuffer("array<u32, stride 6> [offset 0]"), alone, loadOther),
		"stride of 0 bytes":                         moduleText(otherBuffer("array<u32> [offset 0]"), alone, loadOther),
		"has no offset":                             moduleText(otherBuffer("array<u32, stride 4>"), alone, loadOther),
		"built-in ViewIndex":                        moduleText("global @in: ptr<Input, u32> [BuiltIn ViewIndex]", alone, "%r = load @in"),
		"built-in WorkgroupId has the wrong type":   moduleText("global @in: ptr<Input, u32> [BuiltIn WorkgroupId]", alone, "%r = load @in"),
		"variable in: a compute shader has no":      moduleText("global @in: ptr<Input, u32> [Location 0]", alone, "%r = load @in"),
		"variable out: the storage class Output":    moduleText("global @out: ptr<Output, u32> [Location 0]", alone, "store @out, %x\n%r = copy %x"),
		"DenormFlushToZero":                         moduleText("", alone+", DenormFlushToZero 32", "%r = copy %x"),
		"Fragment shader":                           "entry Fragment @main [OriginUpperLeft]\nfunc @main() {\nreturn\n}",
		"16385x1x1":                                 moduleText("", "LocalSize 16385 1 1", "%r = copy %x"),
		"65536x65536x1":                             moduleText("", "LocalSize 65536 65536 1", "%r = copy %x"),
		"0x1x1":                                     moduleText("", "LocalSize 0 1 1", "%r = copy %x"),
		"shared variables take more than":           sharedText(launch.MaxSharedBytes/4 + 1),
		"private variables take more than":          localText(launch.MaxPrivateBytes/4+1, alone, ""),
		"variables of one workgroup take more than": localText(launch.MaxPrivateBytes/4, "LocalSize 16384 1 1", "barrier 2u, 2u, 0x108u"),
		"push constants take more than": moduleText("type Other = struct {array<u32, 0x40000001, stride 4> [offset 0]} [Block]\n"+
			"global @other: ptr<PushConstant, Other>", alone, loadOther),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := compile(parse(t, text), cpu.Options{Check: true})
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestLargestKernels(t *testing.T) {
	needBackEnd(t)
	for name, c := range map[string]struct {
		text  string
		index uint32
	}{
		"shared":      {sharedText(launch.MaxSharedBytes / 4), launch.MaxSharedBytes/4 - 1},
		"private":     {localText(launch.MaxPrivateBytes/4, alone, ""), launch.MaxPrivateBytes/4 - 1},
		"invocations": {moduleText("", "LocalSize 128 128 1", "%q = access @data, 0, 1\nbarrier 2u, 2u, 0x108u\n%n = atomicadd %q, 1u, 0u, 1u\n%r = copy 9u"), 1},
	} {
		runs := []launch.Dispatch{*dispatchOf(1, bytesOf(5, 0)), *dispatchOf(1, bytesOf(c.index, 0)), *dispatchOf(1, bytesOf(c.index+1, 0))}
		if err := compareAll(c.text, trial{variants[1], runs}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// flowPieces are repeated, one after the other or one inside the other. In their text N
// is the number of the piece, and M that of the next. Each adds to the word at %a.
var flowPieces = map[string][2]string{
	"divergent ifs": {"bN: selection merge mN\n%cN = ult Nu, %v\nbranch %cN, tN, mN\ntN:\nADD\njump mN\nmN:\njump bM\n"},
	"returns":       {"bN: selection merge bM\nADD\n%cN = ieq Nu, %v\nbranch %cN, tN, bM\ntN:\nreturn\n"},
	"loops":         {"bN: loop merge mN continue bN\nADD\n%cN = ult %nN, %v\nbranch %cN, bN, mN\nmN:\njump bM\n"},
	"nested ifs":    {"bN: selection merge mN\nADD\n%cN = ult Nu, %v\nbranch %cN, bM, mN\n", "jump mN\nmN:\n"},
	"nested loops":  {"bN: loop merge mN continue lN\nADD\njump bM\n", "jump lN\nlN:\n%eN = load %a\n%cN = ult %eN, %v\nbranch %cN, bN, mN\nmN:\n"},
}

func longFlow(piece [2]string, n int) string {
	var text strings.Builder
	write := func(template string, i int) {
		template = strings.ReplaceAll(template, "ADD", "%oN = load %a\n%nN = iadd %oN, 1u\nstore %a, %nN")
		text.WriteString(strings.NewReplacer("N", fmt.Sprint(i), "M", fmt.Sprint(i+1)).Replace(template))
	}
	for i := range n {
		write(piece[0], i)
	}
	write("bN:\n", n)
	for i := range n {
		write(piece[1], n-1-i)
	}
	return kernelText(8, "%v = load %b\njump b0\n"+text.String()+"return")
}

func TestLongFlow(t *testing.T) {
	needBackEnd(t)
	for name, piece := range flowPieces {
		d := dispatchOf(5, make([]byte, 160), bytesOf(0, 1, 50, 99, 100, 101, 500))
		if err := compareAll(longFlow(piece, 100), trial{variants[0], []launch.Dispatch{*d}}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkLongFlow shows whether the time to compile is linear.
func BenchmarkLongFlow(b *testing.B) {
	needBackEnd(b)
	for name, piece := range flowPieces {
		for _, n := range []int{250, 1000, 4000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				m := parse(b, longFlow(piece, n))
				for b.Loop() {
					kernel, err := compile(m, cpu.Options{})
					if err != nil {
						b.Fatal(err)
					}
					kernel.Close()
				}
			})
		}
	}
}
