package fxfile

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/vm"
)

func TestSettingsThatCannotMeanWhatTheySayAreRefused(t *testing.T) {
	for listing, want := range map[string]string{
		"setting emission.rate 1|setting emission.rate 2":   "emission.rate is given twice",
		"attribute X 1|setting inherit X|setting inherit X": `inherits "X" twice`,
		"setting inherit":      "one attribute",
		"effect b":             "effect b would never run",
		"setting on-death a 1": "not among the effects after it",
		"setting on-death b 1|effect b|setting on-death a 1": "not among the effects after it",
		"setting on-death b 0|effect b":                      "must be at least 1",
		"setting emission.rate nan":                          "must be finite",
		"setting emission.colour 1":                          "does not know it",
	} {
		programs, err := vm.Assemble("listing", []byte("effect a\n"+strings.ReplaceAll(listing, "|", "\n")))
		if err != nil {
			t.Fatal(err)
		}
		file, err := vm.Encode(programs)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Decode(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", listing, err, want)
		}
	}
}
