package weft

// The device that runs machine code.

import (
	"errors"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

type cpuDevice struct{}

func (cpuDevice) String() string            { return "cpu" }
func (c cpuDevice) Backend() device.Backend { return c }
func (cpuDevice) SubgroupSize() int         { return launch.SubgroupSize }

func (cpuDevice) Compile(*ir.Module, *ir.EntryPoint, device.Options) (device.Program, error) {
	return nil, &device.UnavailableError{Reason: errors.New("this build has no machine-code back end")}
}
