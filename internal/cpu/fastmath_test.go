package cpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/random/choice"
)

// floatText computes %r from the floats %f and %g.
func floatText(body string) string {
	return kernelText(8, "%u = load %a\n%v = load %b\n%f: f32 = bitcast %u\n%g: f32 = bitcast %v\n"+body+"\n%w: u32 = bitcast %r\nstore %c, %w\nreturn")
}

func ulp(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent-24)
}

// TestFastMathPrecision holds each function to the error that the Vulkan specification allows it.
func TestFastMathPrecision(t *testing.T) {
	type function func(x, y float64) float64
	unary := func(f func(float64) float64) function { return func(x, _ float64) float64 { return f(x) } }
	ulps := func(n float64) func(x, y, r float64) float64 {
		return func(_, _, r float64) float64 { return n * ulp(r) }
	}
	absolute := func(_, _, _ float64) float64 { return 0x1p-11 }
	exponential := func(x, _, r float64) float64 { return (3 + 2*math.Abs(x)) * ulp(r) }
	logarithmic := func(x, _, r float64) float64 {
		if x >= 0.5 && x <= 2 {
			return 0x1p-21
		}
		return 3 * ulp(r)
	}
	power := func(x, y, r float64) float64 { // that of exp2(y * log2(x))
		log := math.Log2(x)
		return exponential(y*log, 0, r) + r*math.Ln2*(math.Abs(y)*logarithmic(x, 0, log)+ulp(y*log))
	}
	between := func(limit float64) func(float64) float64 { return func(u float64) float64 { return u * limit } }
	positive := func(octaves float64) func(float64) float64 {
		return func(u float64) float64 { return math.Exp2(u * u * u * octaves) }
	}

	for text, c := range map[string]struct {
		exact   function
		input   func(u float64) float64 // from -1 to 1
		allowed func(x, y, result float64) float64
	}{
		"sin %f":         {unary(math.Sin), between(math.Pi), absolute},
		"cos %f":         {unary(math.Cos), between(math.Pi), absolute},
		"exp %f":         {unary(math.Exp), between(87), exponential},
		"exp2 %f":        {unary(math.Exp2), between(126), exponential},
		"log %f":         {unary(math.Log), positive(126), logarithmic},
		"log2 %f":        {unary(math.Log2), positive(126), logarithmic},
		"pow %f, %g":     {math.Pow, positive(30), power},
		"inversesqrt %f": {func(x, _ float64) float64 { return 1 / math.Sqrt(x) }, positive(126), ulps(2)},
		"sqrt %f":        {unary(math.Sqrt), positive(126), ulps(4.5)},
		"fdiv %g, %f":    {func(x, y float64) float64 { return y / x }, positive(100), ulps(2.5)},
		"fdiv %f, 7.0":   {func(x, _ float64) float64 { return x / 7 }, positive(100), ulps(2.5)},
		"atan %f":        {unary(math.Atan), between(50), ulps(4096)},
	} {
		t.Run(text, func(t *testing.T) {
			const count = 20_000
			random := rand.New(rand.NewPCG(3, 4))
			xs, ys := make([]uint32, count), make([]uint32, count)
			for i := range count {
				xs[i], ys[i] = math.Float32bits(float32(c.input(2*random.Float64()-1))), math.Float32bits(8*random.Float32()-4)
			}
			kernel := mustCompile(t, floatText("%r = "+text), cpu.Options{FastMath: true, Check: true})
			got, err := runGuarded(kernel, *dispatchOf(count/8, bytesOf(xs...), bytesOf(ys...), make([]byte, 4*count)), true)
			if err != nil {
				t.Fatal(err)
			}
			worst, where := 0.0, ""
			for i := range count {
				x, y, r := float64(math.Float32frombits(xs[i])), float64(math.Float32frombits(ys[i])), float64(math.Float32frombits(wordAt(got[2], i)))
				want := c.exact(x, y)
				if share := math.Abs(r-want) / c.allowed(x, y, want); share > worst || math.IsNaN(share) {
					worst, where = share, fmt.Sprintf("for %v and %v it gives %v, not %v", x, y, r, want)
				}
			}
			if worst > 1 || math.IsNaN(worst) {
				t.Errorf("%s, which is %.2f times the error allowed", where, worst)
			}
		})
	}
}

func TestFastMathLeavesNoContractionAlone(t *testing.T) {
	needBackEnd(t)
	random := rand.New(rand.NewPCG(5, 6))
	floats := func() []byte {
		list := make([]uint32, 256)
		for i := range list {
			list[i] = math.Float32bits(0.1 + 3*random.Float32())
		}
		return bytesOf(list...)
	}
	const keep = " [nocontraction]"
	for _, body := range []string{
		"%m = fmul %f, %g" + keep + "\n%r = fadd %m, %f",
		"%m = fmul %f, %g\n%r = fsub %g, %m" + keep,
		"%m = fadd %f, 1000.0" + keep + "\n%r = fsub %m, 1000.0" + keep,
		"%r = fdiv %f, 7.0" + keep,
		"%r = inversesqrt %f" + keep,
		"%r = mix %f, %g, %f" + keep,
		"%r = sin %f" + keep,
		"%r = pow %f, %g" + keep,
		"%p: vec3<f32> = construct %f, %g, %g\n%r = dot %p, %p" + keep,
	} {
		compareFast(t, body, dispatchOf(32, floats(), floats(), floats()))
	}
}

// TestFastMathOnSmallIntegers has sums of products that are exact, however they are fused or regrouped.
func TestFastMathOnSmallIntegers(t *testing.T) {
	needBackEnd(t)
	for seed := range uint64(60) {
		g, body, count := choice.New(seed), "", 0
		emit := func(format string, args ...any) string {
			count++
			body += fmt.Sprintf("%%t%d = %s\n", count, fmt.Sprintf(format, args...))
			return "%t" + fmt.Sprint(count)
		}
		factor := func() string {
			if g.Below(7) < 4 {
				return choice.Pick(g, "%f", "%g", "%k", "3.0")
			}
			return emit("%s", choice.Pick(g, "fneg %f", "fadd %g, %k", "fsub 2.0, %f"))
		}
		product := func() string {
			if g.OneIn(3) {
				return factor()
			}
			return emit("fmul %s, %s", factor(), factor())
		}
		add := func(a, b string) string {
			return emit(choice.Pick(g, "fadd %s, %s", "fadd %[2]s, %[1]s", "fadd %s, %s", "fsub %s, %s", "fsub %[2]s, %[1]s"), a, b)
		}
		sum := product()
		for range g.Below(5) {
			sum = add(sum, product())
		}
		sum = add("%total", sum)
		body = `jump head
head: loop merge done continue head
%i = phi start: 0u, head: %next
%total = phi start: 1.0, head: ` + sum + `
%k: f32 = utof %i
` + body + `%next = iadd %i, 1u
%more = flt %k, %g
branch %more, head, done
done:
%whole: u32 = ftos ` + sum + `
%r: f32 = bitcast %whole`
		var fs, gs []uint32
		for range 40 {
			fs, gs = append(fs, math.Float32bits(float32(g.Below(19)-9))), append(gs, math.Float32bits(float32(g.Below(9))))
		}
		compareFast(t, body, dispatchOf(5, bytesOf(fs...), bytesOf(gs...), make([]byte, 160)))
	}
}

// compareFast wants the interpreter's bits from fast math.
func compareFast(t *testing.T, body string, d *launch.Dispatch) {
	t.Helper()
	want, err := interpret(parse(t, floatText(body)), *d, cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := runGuarded(mustCompile(t, floatText(body), cpu.Options{FastMath: true, Check: true}), *d, true)
	if err == nil {
		err = firstDifference(got, want)
	}
	if err != nil {
		t.Errorf("%v for\n%s", err, body)
	}
}
