package bench

import (
	"fmt"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// tuned is the CPU with options that the public API does not offer.
type tuned cpu.Options

func (d tuned) String() string          { return fmt.Sprintf("%+v", cpu.Options(d)) }
func (d tuned) Backend() device.Backend { return d }
func (tuned) SubgroupSize() int         { return launch.SubgroupSize }

func (d tuned) Compile(m *ir.Module, e *ir.EntryPoint, _ device.Options) (device.Program, error) {
	return cpu.Compile(m, e, cpu.Options(d))
}

func TestSameBitsAtEveryWidthAndWithFewRegisters(t *testing.T) {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	forEachKernel(t, func(t *testing.T, j smallJob) {
		want := j.run(t, compile(t, j.name, weft.Options{Device: weft.Interpreter}), 1)
		for _, vectors := range []int{1, 2, 4} {
			for _, registers := range []int{0, 4, 6} {
				t.Run(fmt.Sprintf("vectors=%d,registers=%d", vectors, registers), func(t *testing.T) {
					k := compile(t, j.name, weft.Options{Device: tuned{Vectors: vectors, Registers: registers, Check: true}})
					wantSameBits(t, "machine code", j.run(t, k, 2), want)
				})
			}
		}
	})
}
