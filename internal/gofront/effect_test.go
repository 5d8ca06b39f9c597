package gofront_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// The text that compileEffect is given starts at line 2.
func compileEffect(text, name string) ([]*vm.Source, error) {
	const head = `package p; import ("github.com/weft/weft/lane"; "github.com/weft/weft/particle/fx"); ` +
		`type P struct{ Position lane.Vec3; x float32 }; type Q struct{ A float32; B lane.Vec2 }` + "\n"
	return gofront.CompileEffect(&gofront.Source{Package: gofront.Package{Path: "p", Files: []gofront.File{{Name: "e.go", Text: []byte(head + text)}}}}, name)
}

func TestEffectFromAFileAmongOthers(t *testing.T) {
	source, err := gofront.FromFile(t.Context(), filepath.Join("..", "..", "examples", "effects", "fireworks.go"))
	if err != nil {
		t.Fatal(err)
	}
	effects, err := gofront.CompileEffect(source, "")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range effects {
		if names = append(names, e.Name); ir.Verify(e.Module) != nil {
			t.Error(ir.Verify(e.Module))
		}
	}
	if want := []string{"Fireworks", "stars", "glitter"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestEffectDeclarations(t *testing.T) {
	effects, err := compileEffect(`
var defaults = Q{B: lane.V2(3, 4).Normalize()}
var E = fx.Effect[P, Q]{
	Update: update, Params: defaults, Capacity: 1 << 10, OnDeath: []fx.SubEmitter{{&sub, 2}, {Effect: &sub, Count: 3}},
	Emission: fx.Emission{Rate: 2.5, Shape: fx.Box, Size: lane.V3(1, 2, 3)}, Look: fx.Look{Blend: fx.Alpha},
}
var sub = fx.Effect[P, struct{}]{Inherit: []string{"x"}}
var fade = fx.Curve{{0, 1}, {2, 3}}
func update(c *fx.Context, p *P, in Q) { p.x = fade.At(c.Age) + fade.At(1) + fx.Gradient{{1, lane.V4(1, 2, 3, 4)}}.At(0).Y }
func host() float32 { return fade.At(0.5) }`, "")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(len(effects), effects[0].Declarations)
	const want = "2 {E [capacity 1024 emission.rate 2.5 emission.shape box emission.size 1 2 3 look.blend alpha on-death sub 2 on-death sub 3] " +
		"[{Position 3 true} {x 1 true}] [{A 1 [0 0 0 0]} {B 2 [0.6 0.8 0 0]}] [{fade 1 [{0 [1 0 0 0]} {2 [3 0 0 0]}]} {curve 4 [{1 [1 2 3 4]}]}]}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEffectErrorsNameTheirLine(t *testing.T) {
	const update = "var E = fx.Effect[P, Q]{Update: update}\nfunc update(c *fx.Context, p *P, in Q) {\n"
	for text, want := range map[string]string{
		"var E = fx.Effect[R, Q]{}\ntype R struct{ N int }":                                                             "3: attribute N has type int",
		"var E = fx.Effect[P, float32]{}":                                                                               "2: the parameters of an effect are the fields of a struct",
		"var E = fx.Effect[P, Q]{\nEmission: fx.Emission{Rate: -1}}":                                                    "3: effect E: emission.rate is -1, and must be at least 0",
		"var E = fx.Effect[P, Q]{\nLook: fx.Look{Blend: 7}}":                                                            "3: effect E: look.blend is 7",
		"var E = fx.Effect[P, Q]{\nSpawn: func(*fx.Context, *P, Q) {}}":                                                 "3: declare Spawn and Update as functions",
		"var E = fx.Effect[P, Q]{\nInherit: []string{\"y\"}}":                                                           `3: effect E: it inherits "y"`,
		"var E = fx.Effect[P, Q]{\nOnDeath: []fx.SubEmitter{{Count: 1}}}":                                               "3: write a sub-emitter as",
		"var E = fx.Effect[P, Q]{\nOnDeath: []fx.SubEmitter{{&E, 1}}}":                                                  "2: initialization cycle",
		"var F = fx.Effect[P, Q]{}\nvar E = fx.Effect[P, Q]{OnDeath: []fx.SubEmitter{{&F, 0}}}":                         "3: effect E: the count of sub-emitter F is 0",
		"var F = fx.Effect[P, Q]{Inherit: []string{\"x\"}}\nvar E = fx.Effect[Q, Q]{OnDeath: []fx.SubEmitter{{&F, 1}}}": "3: effect E: its sub-emitter F inherits x",
		update + "k := fx.Curve{{0, 0}}; k[0].At = 1 }":                                                                 "4: the keys of a curve are constants",
		update + "p.y = 1 }":                                                                 "4: p.y undefined",
		update + "_ = make([]int, 3) }":                                                      "4: ",
		update + "p.x = fx.Curve{{0, c.Age}}.At(0) }":                                        "4: the keys of a curve must be constants",
		update + "p.x = fx.Curve{{1, 0}, {0, 0}}.At(0) }":                                    "4: effect E: curve \"curve\": key 1 is earlier",
		update + "p.x = fx.Curve{}.At(0) }":                                                  "4: effect E: curve \"curve\": it has 0 keys",
		update + "p.x = k.At(0) }\nvar k = fx.Curve{{0, 0}}\nfunc host() { k[0].Value = 1 }": "4: a kernel would not see the change to k",
	} {
		_, err := compileEffect(text, "")
		list, _ := errors.AsType[gofront.Errors](err)
		if len(list) == 0 || !strings.HasPrefix(fmt.Sprint(list[0].Pos.Line, ": ", list[0].Cause), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestChoosingAnEffect(t *testing.T) {
	const two = "var A = fx.Effect[P, Q]{}\nvar B = &fx.Effect[P, Q]{}"
	if effects, err := compileEffect(two, "B"); err != nil || effects[0].Name != "B" {
		t.Errorf("B: %v", err)
	}
	for _, name := range []string{"", "C"} {
		if _, err := compileEffect(two, name); err == nil || !strings.HasSuffix(err.Error(), "A, B") {
			t.Errorf("%q: got %v, want a list of the effects", name, err)
		}
	}
	if _, err := compileEffect("", ""); !errors.Is(err, gofront.ErrNoEffect) {
		t.Errorf("got %v", err)
	}
}
