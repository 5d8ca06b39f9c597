package version1

import (
	"crypto/sha256"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/launchgen"
	"github.com/weft/weft/lane"
)

var devices = map[string]weft.Device{"cpu": weft.CPU, "interpreter": weft.Interpreter}

func TestLaunchersWereNotGeneratedAgain(t *testing.T) {
	text, err := os.ReadFile("launchers.go")
	if err != nil {
		t.Fatal(err)
	}
	const want = "6c6e6096809ecc01b1da00dabdddac6e6548304e7dc5aa10cd5fe58b108006a9"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(string(text), "\r", "")))); got != want {
		t.Errorf("launchers.go has changed, and now has the hash %s: restore it", got)
	}
}

func TestGenFindsNothingHere(t *testing.T) {
	_, missing := os.Stat(launchgen.FileName)
	if err := launchgen.Check(t.Context(), "."); err != nil || missing == nil {
		t.Errorf("weft gen would write here (%v)", err)
	}
}

type sifted struct {
	items []Item
	kept  *lane.Append[Item]
	total lane.Sum[float32]
	least lane.Min[int32]
	most  lane.Max[uint32]
}

func newSifted() *sifted {
	s := &sifted{kept: lane.NewAppend(make([]Item, 20))}
	for i := range 21 {
		s.items = append(s.items, Item{i%3 > 0, uint8(i), int16(50 - 9*i), lane.V3(float32(i), -2, 0), i - 5, uint(i * 100)})
	}
	return s
}

func (s *sifted) results() []any {
	return []any{s.items, s.kept.Records(), s.total.Value(), s.least.Value(), s.most.Value()}
}

func TestSift(t *testing.T) {
	rule, want := Rule{0.3, 7, [3]int8{-7, 0, 100}}, newSifted()
	err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: 19}, Group: lane.ID{X: 8}}, func(t lane.Thread) {
		Sift(t, rule, want.items, want.kept, &want.total, &want.least, &want.most)
	}, want.kept, &want.total, &want.least, &want.most)
	if err != nil {
		t.Fatal(err)
	}
	for name, device := range devices {
		run := func(n int, s *sifted) error {
			return SiftKernel.With(weft.Options{Device: device}, 2).Run(t.Context(), n, rule, s.items, s.kept, &s.total, &s.least, &s.most)
		}
		got := newSifted()
		if err := run(19, got); err != nil || !reflect.DeepEqual(got.results(), want.results()) {
			t.Errorf("%s: got %v, %v\nwant %v", name, got.results(), err, want.results())
		}
		const fault = "kernels.go:34: index 21 is out of range for length 21"
		if err := run(22, newSifted()); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%s: got %v, want %s", name, err, fault)
		}
	}
}

func TestTurn(t *testing.T) {
	for name, device := range devices {
		pixels, odd := []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 15}, make([]uint32, 2)
		err := TurnKernel.With(weft.Options{Device: device}, 0).Run2D(t.Context(), 7, 1, 8, pixels, odd)
		want := []uint32{11, 10, 9, 8, 15, 15, 13, 12, 3, 2, 1, 0, 7, 6, 5, 4}
		if err != nil || !slices.Equal(pixels, want) || !slices.Equal(odd, []uint32{4, 5}) {
			t.Errorf("%s: got %d and %d, %v", name, pixels, odd, err)
		}
	}
}
