package gofront_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/gofront"
)

func compileText(text string) (*gofront.Program, error) {
	return gofront.Compile(&gofront.Source{Package: gofront.Package{Path: "k", Files: []gofront.File{{Name: "k.go", Text: []byte(text)}}}})
}

// In these files, /*«words»*/ stands right before the place of each error, whose cause has those words.
func TestRefusals(t *testing.T) {
	names, err := filepath.Glob("testdata/refused/*.txt")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	marker := regexp.MustCompile(`/\*«(.*?)»\*/`)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := map[string]string{}
			for i, line := range strings.Split(string(text), "\n") {
				for _, at := range marker.FindAllStringSubmatchIndex(line, -1) {
					want[fmt.Sprintf("k.go:%d:%d", i+1, at[1]+1)] = line[at[2]:at[3]]
				}
			}
			_, err = compileText(string(text))
			list, isList := errors.AsType[gofront.Errors](err)
			if !isList {
				t.Fatalf("got %v", err)
			}
			for _, e := range list {
				if words, wanted := want[e.Pos.String()]; !wanted || !strings.Contains(e.Cause, words) {
					t.Errorf("got %v, want %q", e, words)
				}
				delete(want, e.Pos.String())
			}
			for place, words := range want {
				t.Errorf("%s: no error, want %q", place, words)
			}
		})
	}
}

const header = "package k\n\nimport \"github.com/weft/weft/lane\"\n\n"

func TestDirectives(t *testing.T) {
	for line, want := range map[string]string{
		"//weft:kernel":                      "[64 1 1]",
		"//weft:kernel size=32 // the tiles": "[32 1 1]",
		"//weft:kernel  size=8, 4":           "[8 4 1]",
		"//weft:kernel size=2x3x4":           "[2 3 4]",
		"//weft:kernel size=0":               `k.go:5:1: cannot read "size=0"`,
		"//weft:kernel size=1,1,1,1":         "k.go:5:1: cannot read",
		"//weft:kernel width=8":              "k.go:5:1: cannot read",
		"//weft:kernel size=4096x4096":       "k.go:6:6: a workgroup has 1 to",
		"//weft:kernal":                      "k.go:5:1: there is no directive //weft:kernal",
		"//weft:kernel\n":                    "k.go:5:1: //weft:kernel must stand right above a function",
		"//weft:kernel\n//weft:kernel":       "k.go:6:1: a function takes one",
		"// weft:kernel":                     "k.go: no function is marked //weft:kernel",
	} {
		program, err := compileText(header + line + "\nfunc K(lane.Thread) {}\n")
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(program.Module.Kernels[0].Size)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", line, got, want)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	var text strings.Builder
	text.WriteString(header + "//weft:kernel\nfunc K(lane.Thread) { f0() }\nfunc f40() {}\n")
	for i := range 40 {
		fmt.Fprintf(&text, "func f%d() { f%d(); f%[2]d() }\n", i, i+1)
	}
	if _, err := compileText(text.String()); err == nil || strings.Count(err.Error(), "too large") != 1 {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSmallKernel(b *testing.B) {
	const text = header + "//weft:kernel\nfunc K(t lane.Thread, gain float32, in, out []float32) {\n" +
		"out[t.Global.X] = lane.Clamp(in[t.Global.X]*gain, -1, 1)\n}\n"
	b.ReportAllocs()
	for b.Loop() {
		if _, err := compileText(text); err != nil {
			b.Fatal(err)
		}
	}
}

func TestHostCannotChangeTables(t *testing.T) {
	const source = `package k
import ("fmt"; "slices"; "sort"; "github.com/weft/weft/lane")
type cell struct{ n int; v lane.Vec2; r lane.Rand }
type view struct{ s []cell }
var table = [2]cell{{n: 1}}
var second = view{table[1:]}
func (c *cell) get() int { return c.n }
func (c *cell) set() { c.n = 2 }
func at(i int) *cell { return &table[i] }
func both() (int, []cell) { return 0, table[:] }
func total(s []cell) (n int) { for _, c := range s { n += c.n }; return }
func zero[T any](s []T) { var z T; s[0] = z }
func first[T any](s []T) T { return s[0] }
//weft:kernel
func K(t lane.Thread, out []int) { out[0] = table[0].n + at(t.Index).get() + second.s[0].n }
func host() { %s }`
	for body, refused := range map[string]bool{
		"":                              false,
		"c := table; c[0].n++":          false,
		"table := []int{1}; table[0]++": false,
		"s := table[:]; s = s[1:]; c := s[0]; c.set(); _ = len(s)":                             false,
		"fmt.Println(table, table[:], at(0).get(), total(second.s))":                           false,
		"c := slices.Clone(table[:]); c[0].n++; copy(c, table[:]); c = append(c, table[:]...)": false,
		"_ = table[0].v.Length(); c := first(table[:]); c.n++":                                 false,
		"_, s := both(); for _, c := range s { c.n++ }":                                        false,
		"unknown(func(t lane.Thread) { K(t, nil) }, table[0].n)":                               false,

		"s := table[:]; s[0].n = 2":                           true,
		"var p = &table; q := p; q[1].n++":                    true,
		"p := &table[0].n; go func() { *p = 2 }()":            true,
		"s := table[:unknown()]; clear(s)":                    true,
		"zero(table[:])":                                      true,
		"at(0).n = 2":                                         true,
		"f := at; f(0).n = 2":                                 true,
		"_, s := both(); s[0].set()":                          true,
		"f := table[0].set; f()":                              true,
		"table[0].r.Uint32()":                                 true,
		"second.s[0].n = 2":                                   true,
		"v := view{s: table[:]}; v.s[0].n = 2":                true,
		"var v view; v.s = table[:]":                          true,
		"for _, s := range [][]cell{table[:]} { s[0].n = 2 }": true,
		"var a any = &table; a.(*[2]cell)[0].n = 2":           true,
		"_ = append(table[:0], cell{})":                       true,
		"sort.Slice(table[:], nil)":                           true,
		"fmt.Sscan(unknown, &table[0].n)":                     true,
		"unknown.T{F: func() { table[0].n = 2 }}.Do()":        true,
		"for x := range unknown { table[x].n = 2 }":           true,
		"unknown <- table[:]":                                 true,
	} {
		_, err := compileText(fmt.Sprintf(source, body))
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "would not see") {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
