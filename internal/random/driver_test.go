package random_test

// The paths through lavapipe, which is the one judge here that shares nothing with weft.

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/random/program"
	"github.com/weft/weft/internal/spirv"
)

// suitsDriver picks among the programs whose every bit Vulkan fixes. It does not fix those
// of floats, nor who is active at a subgroup operation.
func (s *suite) suitsDriver(p *program.Program) bool {
	return s.driver != nil && p.Dialect == program.Defined && p.Features&(program.Floats|program.Subgroups) == 0 &&
		(s.driverOnly || sampled(p, 40, 32))
}

// driverPaths has the program as it is, or optimized.
func (s *suite) driverPaths(p *program.Program) []path {
	optimize := p.Way>>48&1 == 1
	run := func(ctx context.Context, d *launch.Dispatch) error {
		binary, err := spirv.Write(p.Module.Clone())
		if err != nil {
			return err
		}
		if optimize {
			optimized, err := weft.Optimize(binary, weft.OptimizeOptions{PreserveBindings: true})
			if err != nil {
				return err
			}
			binary = optimized.Binary
		}
		return runBinary(ctx, s.driver, binary, d)
	}
	if optimize {
		return []path{{name: "lavapipe, after -O", run: run}}
	}
	return []path{{name: "lavapipe", run: run}}
}

func runBinary(ctx context.Context, device weft.Device, binary []byte, d *launch.Dispatch) error {
	m, err := weft.Load(binary)
	if err != nil {
		return err
	}
	kernel, err := m.Compile(weft.Options{Device: device})
	if err != nil {
		return err
	}
	defer kernel.Close()
	var args []weft.Arg
	for _, b := range d.Buffers {
		args = append(args, weft.Bind(int(b.Binding), b.Data))
	}
	if kernel.EntryPoint().Push != nil {
		args = append(args, weft.Push(&d.Push))
	}
	return kernel.Run(ctx, weft.Launch{Groups: []int{int(d.Groups[0]), int(d.Groups[1]), int(d.Groups[2])}}, args...)
}
