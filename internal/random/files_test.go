package random_test

import (
	"context"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/random/program"
)

// TestShrunkCases runs the programs that once failed, on every path of their dialect.
func TestShrunkCases(t *testing.T) {
	for _, dialect := range []program.Dialect{program.Defined, program.Loose, program.Go} {
		config := irtest.Config{Specialize: func(m *ir.Module, values map[uint32]uint64) error { return opt.Specialize(m, values, true) }}
		seen := map[string]bool{}
		for _, turn := range []uint64{0, 1, 8, 9} {
			plan := plan{dialect: dialect, cooperates: true, verify: true, turn: turn}
			_, paths := plan.paths(nil)
			for i, path := range paths {
				run := func(ctx context.Context, m *ir.Module, _ *ir.EntryPoint, d *launch.Dispatch) error {
					_, paths := plan.paths(m)
					return paths[i].run(ctx, d)
				}
				if !seen[path.name] {
					seen[path.name], config.Executors = true, append(config.Executors, irtest.Executor{Name: path.name, Run: run})
				}
			}
		}
		irtest.Run(t, "testdata/"+dialect.String()+"/*.ir", config)
	}
}
