package irtext_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

func verified(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := irtext.Parse(text)
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

func everything(t testing.TB) string {
	text, err := os.ReadFile("testdata/everything.ir")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func TestPrintedTextIsKept(t *testing.T) {
	text := everything(t)
	if diff := cmp.Diff(text, irtext.Print(verified(t, text))); diff != "" {
		t.Error(diff)
	}
}

func TestShorthand(t *testing.T) {
	const text = `
func @main() {         ; declarations come in any order
start:
  jump head
done:
  return
body:
  %next: u32 = iadd %i, 1u
  jump head
head: loop merge done continue body
  %i = phi body: %next,
           start: 0u
  %p = access @out, 0, %i, 2
  %x = load %p
  %more = flt %x, @limit
  branch %more, body, done
}
entry @main
const @limit = 1e3
buffer @in: u8
buffer @out: Point
type Point = vec3<f32>`
	const want = `type T.1 = struct {array<u8, stride 1> [offset 0]} [Block]
type T.2 = struct {array<vec3<f32>, stride 16> [offset 0]} [Block]
global @in: ptr<StorageBuffer, T.1> [DescriptorSet 0, Binding 0]
global @out: ptr<StorageBuffer, T.2> [DescriptorSet 0, Binding 1]
entry @main

func @main() {
b1:
  jump b2
b2: loop merge b4 continue b3
  %1: u32 = phi b1: 0u, b3: %5
  %2: ptr<StorageBuffer, f32> = access @out, 0, %1, 2
  %3: f32 = load %2
  %4: bool = flt %3, 1000.0
  branch %4, b3, b4
b3:
  %5: u32 = iadd %1, 1u
  jump b2
b4:
  return
}
`
	if diff := cmp.Diff(want, irtext.Print(verified(t, text))); diff != "" {
		t.Error(diff)
	}
}

func TestScalarsKeepTheirBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for typ := ir.Bool; typ.IsScalar(); typ++ {
		for i := range uint64(1 << 16) {
			bits := i & typ.Mask()
			if typ.Bits() > 16 {
				bits = random.Uint64() << (i % 64) & typ.Mask()
			}
			text := irtext.FormatScalar(typ, bits)
			if got, err := irtext.ParseScalar(typ, text); got != bits || err != nil {
				t.Fatalf("type %d: %#x prints as %s, which reads as %#x, %v", typ, bits, text, got, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	body := func(lines string) string { return "func @f(%a: u32) {\n" + lines + "\n}" }
	for _, c := range []struct{ text, want string }{
		{"\nfrob", "line 2: no declaration begins with frob"},
		{`extension "x`, "line 1: a string does not end"},
		{"func @f() {\nreturn", "line 2: expected a closing bracket"},
		{"type A = struct {A}", "line 1: A is defined by itself"},
		{"type A = u32\ntype A = f32", "line 2: A is declared twice"},
		{"const @c = u8(256)", `line 1: "256" is no value of u8`},
		{"const @c = vec3<f32>(1, 2)", "line 1: vec3<f32> has 3 parts, not 2"},
		{"global @g: ptr<Nowhere, f32>", "line 1: Nowhere is no StorageClass"},
		{"type A = " + strings.Repeat("array<", 20000), "nested more than"},
		{body("%x = frob %a\nreturn"), "line 2: frob is no op"},
		{body("%x: u32 = iadd %a, %b\nreturn"), "line 2: %b is not defined"},
		{body("%a = ineg 1\nreturn"), "line 2: %a is defined twice"},
		{body("%x = bitcast %a\nreturn"), "line 2: %x needs a type"},
		{body("%x = ineg %a [align 4]\nreturn"), "line 2: align is no attribute here"},
		{body("jump nowhere"), "line 2: there is no block nowhere"},
		{body("%x = ineg %a\nb:\nreturn"), "line 3: the block before this has no terminator"},
		{body("return\nreturn"), "line 3: a label must follow a terminator"},
		{body("jump b\nb:\n%x = phi b: 1\nreturn"), "line 4: the phi names a block that is no predecessor"},
	} {
		if _, err := irtext.Parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// survives checks that nothing panics, and that whatever verifies prints stably.
func survives(t *testing.T, text string) (valid bool) {
	m, err := irtext.Parse(text)
	if err != nil {
		if fault := new(irtext.Error); !errors.As(err, &fault) || fault.Line < 1 {
			t.Fatalf("%v has no line", err)
		}
		return false
	}
	if ir.Verify(m) != nil {
		return false
	}
	printed := irtext.Print(m)
	if diff := cmp.Diff(printed, irtext.Print(verified(t, printed))); diff != "" {
		t.Fatal(diff)
	}
	return true
}

func TestMutatedText(t *testing.T) {
	const spaced = ",:()<>[]{}\n"
	text := everything(t)
	for _, c := range spaced {
		text = strings.ReplaceAll(text, string(c), " "+string(c)+" ")
	}
	words := strings.FieldsFunc(strings.ReplaceAll(text, "- >", "->"), func(c rune) bool { return c == ' ' })
	random, valid := rand.New(rand.NewPCG(3, 4)), 0
	for range 5000 {
		at := random.IntN(len(words))
		old := words[at]
		words[at] = words[random.IntN(len(words))]
		if survives(t, strings.Join(words, " ")) {
			valid++
		}
		words[at] = old
	}
	if valid == 0 {
		t.Error("no mutant verifies, so none was printed")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everything(f))
	f.Fuzz(func(t *testing.T, text string) { survives(t, text) })
}
