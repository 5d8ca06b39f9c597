package spirv_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/spv"
)

// directives returns what follows "name: " in the comments of a sample.
func directives(source, name string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^(?://|;) `+name+`: (.*)$`).FindAllStringSubmatch(source, -1) {
		values = append(values, match[1])
	}
	return values
}

// sample builds a file of testdata, and returns its source too.
func sample(t testing.TB, name string) (module []byte, source string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	if source = string(text); strings.HasSuffix(name, ".spvasm") {
		return spirvtest.Assemble(t, source), source
	}
	flags := strings.Fields(strings.Join(directives(source, "flags"), " "))
	return spirvtest.Stage(t, filepath.Ext(name)[1:], source, flags...), source
}

func read(t testing.TB, module []byte) *ir.Module {
	t.Helper()
	m, err := spirv.Read(module)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t testing.TB, m *ir.Module) []byte {
	t.Helper()
	module, err := spirv.Write(m)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := irtext.Parse(text)
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func word(module []byte, at int) uint32 { return binary.LittleEndian.Uint32(module[4*at:]) }

// offsets lists the instructions of a module with their opcodes.
func offsets(module []byte) (at []int, ops []spv.Op) {
	for i := 5; 4*i < len(module); i += int(word(module, i) >> 16) {
		at, ops = append(at, i), append(ops, spv.Op(word(module, i)))
	}
	return at, ops
}

// size counts the instructions in function bodies, without labels and debug instructions.
func size(t testing.TB, module []byte) (count int) {
	_, bodies, _ := strings.Cut(spirvtest.Disassemble(t, module), " = OpFunction ")
	free := regexp.MustCompile(`OpLabel|Op(No)?Line|OpFunction(End| )|OpExtInst %void \S+ Debug`)
	for _, line := range strings.Split(strings.TrimSpace(bodies), "\n")[1:] {
		if !free.MatchString(line) {
			count++
		}
	}
	return count
}

func mustMatch(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%s", pattern, text)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if file.IsDir() {
			continue
		}
		t.Run(file.Name(), func(t *testing.T) {
			t.Parallel()
			input, source := sample(t, file.Name())
			spirvtest.Validate(t, input)
			output := write(t, read(t, input))
			spirvtest.Validate(t, output)
			mustMatch(t, spirvtest.Disassemble(t, output), directives(source, "keeps")...)
			if before, after := size(t, input), size(t, output); after > before {
				t.Errorf("it grew from %d to %d instructions", before, after)
			}
			_, ops := offsets(output)
			results := len(slices.DeleteFunc(ops, func(op spv.Op) bool { return !op.Grammar().HasResult() }))
			if bound := word(output, 3); int(bound) != results+1 {
				t.Errorf("the bound is %d for %d results", bound, results)
			}
			for chunk := range slices.Chunk(input, 4) {
				slices.Reverse(chunk)
			}
			if !bytes.Equal(write(t, read(t, input)), output) {
				t.Error("the big-endian module gives other bytes")
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"images.frag", "flow.comp"} {
		module, _ := sample(b, name)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(module)))
			b.ReportAllocs()
			for b.Loop() {
				read(b, module)
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	module, _ := sample(b, "flow.comp")
	m := read(b, module)
	b.ReportAllocs()
	for b.Loop() {
		write(b, m)
	}
}
