package weft

// The device that runs machine code.

import (
	"errors"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

type cpuDevice struct{}

func (cpuDevice) String() string            { return "cpu" }
func (c cpuDevice) Backend() device.Backend { return c }
func (cpuDevice) SubgroupSize() int         { return launch.SubgroupSize }

func (cpuDevice) Compile(m *ir.Module, e *ir.EntryPoint, options device.Options) (device.Program, error) {
	if err := cpu.Supported(); err != nil {
		return nil, &device.UnavailableError{Reason: err}
	}
	kernel, err := cpu.Compile(m, e, cpu.Options{FastMath: options.FastMath, CheckBounds: options.CheckBounds})
	switch {
	case errors.Is(err, cpu.ErrNoExecutableMemory):
		return nil, &device.UnavailableError{Reason: err}
	case err != nil:
		return nil, device.Refuse(err)
	}
	return kernel, nil
}
