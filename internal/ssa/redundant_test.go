package ssa

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cfg"
)

// The values of a function made by phiWeb.
const (
	valueX value = undefined + 1 + iota
	valueY
	phiA
	phiB
	phiC
	phiD
)

// phiWeb returns a function with two constants and a phi for each list of arguments.
func phiWeb(args [][]value) *toy {
	f := newToy(1)
	f.constant()
	f.constant()
	for _, list := range args {
		f.SetPhiArgs(f.NewPhi(cfg.Entry, 0), list)
	}
	return f
}

func TestRemoveRedundantPhis(t *testing.T) {
	const x, y, a, b, c, d = valueX, valueY, phiA, phiB, phiC, phiD
	for _, test := range []struct {
		name string
		args [][]value
		want []value
	}{
		{"trivial", [][]value{{x, x}, {a, b}}, []value{x, x}},
		{"needed", [][]value{{x, y}, {a, undefined}}, []value{a, b}},
		{"cycle", [][]value{{x, b}, {x, a}}, []value{x, x}},
		{"only itself", [][]value{{a, a}}, []value{undefined}},
		{"no arguments", [][]value{{}}, []value{undefined}},
		{"undefined on one path", [][]value{{b, b}, {a, a}, {x, a}}, []value{undefined, undefined, c}},
		{"cycle inside a needed cycle", [][]value{{x, d}, {a, c}, {a, b}, {b, y}}, []value{a, a, a, d}},
	} {
		f := phiWeb(test.args)
		phis := f.phis()
		RemoveRedundantPhis(f, slices.Concat(phis, phis))
		for i, phi := range phis {
			if got := f.Resolve(phi); got != test.want[i] {
				t.Errorf("%s: phi %d became %d, want %d", test.name, phi, got, test.want[i])
			}
		}
	}
}

func TestUnlistedPhisAreKept(t *testing.T) {
	f := phiWeb([][]value{{valueX, valueX}, {phiA, phiB}})
	RemoveRedundantPhis(f, []value{phiB})
	if f.Resolve(phiA) != phiA || f.Resolve(phiB) != phiA {
		t.Errorf("the phis became %d and %d, want %d twice", f.Resolve(phiA), f.Resolve(phiB), phiA)
	}
}

// onlySource reports whether nothing flows into phi except through source.
func onlySource(f *toy, phi, source value) bool {
	seen := map[value]bool{source: true}
	for work := []value{phi}; len(work) > 0; work = work[1:] {
		if v := f.Resolve(work[0]); !seen[v] {
			if f.values[v].phiOf == 0 {
				return false
			}
			seen[v] = true
			work = append(work, f.values[v].args...)
		}
	}
	return true
}

func checkMinimal(t *testing.T, f *toy) {
	t.Helper()
	for _, phi := range f.phis() {
		for v := range value(len(f.values)) {
			if v != phi && onlySource(f, phi, v) {
				t.Fatalf("phi %d is left, but always equals %d: %v", phi, v, f.values)
			}
		}
	}
}

func TestRandomPhiWebs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		args := make([][]value, 1+r.IntN(10))
		for i := range args {
			// The first argument comes earlier, so that every phi has a value.
			args[i] = []value{valueX + value(r.IntN(i+2))}
			for range r.IntN(3) {
				args[i] = append(args[i], valueX+value(r.IntN(len(args)+2)))
			}
		}
		before, f := phiWeb(args), phiWeb(args)
		RemoveRedundantPhis(f, f.phis())
		for _, phi := range before.phis() {
			if !onlySource(before, phi, f.Resolve(phi)) {
				t.Fatalf("phi %d of %v became %d", phi, args, f.Resolve(phi))
			}
		}
		checkMinimal(t, f)
	}
}
