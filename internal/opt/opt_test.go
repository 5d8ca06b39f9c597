package opt_test

// Runs the files under testdata, whose form package irtest describes. They have
// two more directives:
//
//	options: spirv fastmath fuse size preservebindings preserveinterface preservespecconstants
//	passes: split promote BeforeLowering
//
// The target is the CPU unless the options say spirv.

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/opt"
)

var lists = map[string][]opt.Step{
	"BeforeLowering": opt.BeforeLowering,
	"AfterLowering":  opt.AfterLowering,
	"Shader":         opt.Shader,
	"Legalize":       opt.Legalize,
}

func TestFiles(t *testing.T) {
	irtest.Run(t, "testdata/**/*.ir", irtest.Config{
		Transform:  transform,
		Specialize: func(m *ir.Module, values map[uint32]uint64) error { return opt.Specialize(m, values, true) },
	})
}

func transform(m *ir.Module, directives []irtest.Directive) error {
	options := opt.Options{AfterPass: func(_ string, m *ir.Module) error { return ir.Verify(m) }}
	var steps []opt.Step
	for _, d := range directives {
		for word := range strings.FieldsSeq(d.Value) {
			switch at := slices.IndexFunc(opt.Passes, func(p *opt.Pass) bool { return p.Name == word }); {
			case d.Key == "passes" && at >= 0:
				steps = append(steps, opt.Step{Pass: opt.Passes[at]})
			case d.Key == "passes" && lists[word] != nil:
				steps = append(steps, lists[word]...)
			case d.Key != "options" || !setOption(&options, word):
				return fmt.Errorf("%s: %s is unknown", d.Key, word)
			}
		}
	}
	return opt.Run(m, steps, options)
}

func setOption(o *opt.Options, name string) (known bool) {
	if target, found := map[string]opt.Target{"cpu": opt.TargetCPU, "spirv": opt.TargetSPIRV}[name]; found {
		o.Target = target
		return true
	}
	flag := map[string]*bool{
		"fastmath": &o.FastMath, "fuse": &o.Fuse, "size": &o.Size, "preservebindings": &o.PreserveBindings,
		"preserveinterface": &o.PreserveInterface, "preservespecconstants": &o.PreserveSpecConstants,
	}[name]
	if flag != nil {
		*flag = true
	}
	return flag != nil
}
