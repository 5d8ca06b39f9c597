// Package particle runs particle effects.
//
// An [Effect] comes from a file that weft fx build wrote, from Go source through
// gosource.LoadEffect, or from package build. A [System] gives each effect a [Pool], which
// all its instances share. An instance is an [Emitter]. Each frame, [System.Advance] spawns,
// updates and removes particles, and [Pool.Attribute] then gives them as slices to draw.
//
// The same calls with the same seed give the same particles in the same order, to the bit,
// on any number of threads, and as machine code or in portable Go. With [Options.Device] they stay
// on a GPU, where random numbers are still the same and floats have Vulkan's precision.
//
// A system, with its pools and emitters, is for one goroutine at a time. The manual is
// docs/particles.md in the repository.
package particle

import (
	"slices"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/particle/fx"
)

// Effect is a compiled effect, with those of its sub-emitters. It never changes, so any systems can share it.
type Effect struct {
	parts []fxfile.Effect // the effect itself, and then the others
	file  []byte
}

// Load reads an effect file. It refuses one that is damaged, or that needs a newer weft.
func Load(file []byte) (*Effect, error) {
	parts, err := fxfile.Decode(file)
	if err != nil {
		return nil, err
	}
	return &Effect{parts, slices.Clone(file)}, nil
}

// File returns what [Load] reads.
func (e *Effect) File() []byte { return slices.Clone(e.file) }

// View returns how the author would show the effect by itself.
func (e *Effect) View() fx.View { return e.parts[0].View }
