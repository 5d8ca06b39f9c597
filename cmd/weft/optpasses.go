package main

// What becomes of the flags with which spirv-opt names its passes and steers its validator.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/opt"
)

// passFlag is a set of flags that all run the same passes.
type passFlag struct {
	names  string // with spaces between them; one that ends in = may be given a number, which is ignored
	passes []*opt.Pass
}

var passFlags = []passFlag{
	{"inline-entry-points-exhaustive inline-entry-points-opaque", []*opt.Pass{opt.Inline}},
	{"eliminate-dead-functions", []*opt.Pass{opt.DeadFuncs}},
	{"eliminate-dead-variables remove-unused-interface-variables eliminate-dead-const", []*opt.Pass{opt.Shake}},
	{"eliminate-dead-code-aggressive", []*opt.Pass{opt.DeadCode, opt.Flow, opt.DeadLoops, opt.DeadCode, opt.Shake}},
	{"private-to-local", []*opt.Pass{opt.Localize}},
	{"copy-propagate-arrays", []*opt.Pass{opt.Tables}},
	{"scalar-replacement=", []*opt.Pass{opt.Split}},
	{"ssa-rewrite eliminate-local-multi-store eliminate-local-single-store convert-local-access-chains", []*opt.Pass{opt.Promote}},
	{"eliminate-local-single-block", []*opt.Pass{opt.Promote, opt.Forward}},
	{"simplify-instructions eliminate-insert-extract strength-reduction combine-access-chains reduce-load-size=", []*opt.Pass{opt.Simplify}},
	{"ccp", []*opt.Pass{opt.Propagate}},
	{"eliminate-dead-branches merge-blocks cfg-cleanup", []*opt.Pass{opt.Flow}},
	{"if-conversion", []*opt.Pass{opt.Flow, opt.Selects}},
	{"redundancy-elimination local-redundancy-elimination", []*opt.Pass{opt.Number, opt.Forward}},
	{"loop-invariant-code-motion", []*opt.Pass{opt.Hoist}},
	{"loop-unroll", []*opt.Pass{opt.Unroll}},
	{"vector-dce eliminate-dead-inserts", []*opt.Pass{opt.Lanes}},
	{"fold-spec-const-op-composite", []*opt.Pass{opt.FoldSpec}},
	// Reading and writing always do this much.
	{"compact-ids remove-duplicates unify-const flatten-decorations", nil},
	// These only prepare for spirv-opt's inliner, and weft's needs neither.
	{"merge-return wrap-opkill", nil},
	// These steer a validator. weft's checks have no layout rules to relax, and cannot be skipped.
	{"skip-validation relax-block-layout scalar-block-layout workgroup-scalar-block-layout uniform-buffer-standard-layout " +
		"skip-block-layout relax-struct-store relax-logical-pointer before-hlsl-legalization max-id-bound=", nil},
}

// refusedFlags are those of spirv-opt that have no counterpart.
const refusedFlags = `amd-ext-to-khr canonicalize-ids code-sink convert-relaxed-to-half convert-to-sampled-image
	decompose-initialized-variables descriptor-array-scalar-replacement descriptor-composite-scalar-replacement
	descriptor-scalar-replacement eliminate-dead-input-components eliminate-dead-members fix-func-call-param
	fix-opextinst-opcodes fix-storage-class graphics-robust-access interpolate-fixup legalize-multidim-array loop-fission
	loop-fusion loop-peeling loop-peeling-threshold loop-unroll-partial loop-unswitch modify-maximal-reconvergence print-all
	relax-float-ops replace-desc-array-access-using-var-index replace-invalid-opcode resolve-binding-conflicts
	split-combined-image-sampler split-invalid-unreachable spread-volatile-semantics struct-packing switch-descriptorset
	time-report trim-capabilities upgrade-memory-model workaround-1209`

// declare adds the flag of spirv-opt that has this name, or refuses it. Any other name is left for the parser to judge.
func (f *optFlags) declare(flags *pflag.FlagSet, name string) error {
	switch {
	case flags.Lookup(name) != nil:
		return nil
	case slices.Contains(strings.Fields(refusedFlags), name):
		return fmt.Errorf("weft has nothing like spirv-opt's --%s: leave it out, or run spirv-opt for that step", name)
	case name == "strip-reflect":
		flags.BoolVar(&f.StripNonSemantic, name, false, "")
		return flags.MarkHidden(name)
	}
	for _, row := range passFlags {
		names := strings.Fields(row.names)
		takesNumber := slices.Contains(names, name+"=")
		if !takesNumber && !slices.Contains(names, name) {
			continue
		}
		add := onlyBare(func() {
			for _, pass := range row.passes {
				f.recipe.Steps = append(f.recipe.Steps, opt.Step{Pass: pass})
			}
		})
		flags.BoolFunc(name, "", func(value string) error {
			if _, err := strconv.ParseFloat(value, 64); takesNumber && err == nil {
				value = "true"
			}
			return add(value)
		})
		return flags.MarkHidden(name)
	}
	return nil
}
