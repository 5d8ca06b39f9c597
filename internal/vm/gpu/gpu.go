// Package gpu runs the bytecode of effects on a GPU, where their particles stay.
//
// Package kernel has the kernels, and says what they do. This is their host. All pools and their
// code lie in one buffer, so one dispatch reaches them all, and a new program is only data. For
// each step the host sends a description of the pools, the emitters' rows and their batches. It
// gets back how many died in each pool and how many each emitter has, from which all other counts follow.
package gpu

//go:generate go test -run TestShadersAreFresh -update

import (
	"embed"

	"github.com/weft/weft/internal/device"
)

//go:embed shaders/*.spv
var shaders embed.FS

type shader uint8

const (
	conceive shader = iota
	interpret
	count
	bequeath
	fill
	numShaders
)

var shaderNames = [numShaders]string{"Conceive", "Interpret", "Count", "Bequeath", "Fill"}

func (s shader) path() string { return "shaders/" + shaderNames[s] + ".spv" }

// Machine has the kernels and the pools on one device. It is for one goroutine at a time.
type Machine struct {
	keeper    device.Keeper
	programs  [numShaders]device.Program
	maxGroups uint32 // along an axis of a dispatch
	arena
	plan
	pieces []device.Piece // of the copy at hand
}

// New makes all the pipelines that the machine will need.
func New(keeper device.Keeper) (*Machine, error) {
	m := &Machine{keeper: keeper, maxGroups: 1<<16 - 1} // which every device allows
	for s := range numShaders {
		code, err := shaders.ReadFile(s.path())
		if err == nil {
			m.programs[s], err = keeper.Load(code)
		}
		if err != nil {
			m.Close()
			return nil, err
		}
	}
	return m, nil
}

// Close frees the kernels and all pools.
func (m *Machine) Close() {
	for _, p := range m.programs {
		if p != nil {
			p.Close()
		}
	}
	m.close()
}
