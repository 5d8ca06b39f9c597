package weft

// Optimizing SPIR-V into SPIR-V.

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/equiv"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
)

// Goal is what [Optimize] aims at. Only weft's own packages can implement the interface.
type Goal interface {
	// Recipe is for weft's own use, and what it returns may change.
	Recipe() opt.Recipe
}

var (
	// ForSpeed is spirv-opt's -O. It inlines every call that it can, and unrolls loops.
	ForSpeed Goal = &goal{opt.Recipe{Steps: opt.Shader}}
	// ForSize is spirv-opt's -Os. The result has no more bytes than the input,
	// unless legalizing or specializing takes more.
	ForSize Goal = &goal{opt.Recipe{Steps: opt.Shader, Size: true}}
	// ForLegality is spirv-opt's --legalize-hlsl. It does little more than take images
	// and pointers out of the places where Vulkan forbids them, as the other goals do too.
	ForLegality Goal = &goal{opt.Recipe{Steps: opt.Legalize}}
)

type goal struct{ recipe opt.Recipe }

func (g *goal) Recipe() opt.Recipe { return g.recipe }

// OptimizeOptions say how to optimize. The zero value optimizes [ForSpeed], with exact math.
type OptimizeOptions struct {
	Goal Goal
	Math Math
	// Fuse forms multiply-adds where the math mode allows them. They slow some GPUs.
	Fuse bool

	// Spec freezes these specialization constants, which the module must have.
	Spec []SpecValue
	// SpecDefaults gives these new defaults. Those that the module lacks are ignored.
	SpecDefaults []SpecValue
	// FreezeSpec freezes all the others at their defaults.
	FreezeSpec bool

	// These keep buffers and images, inputs, and specialization constants that nothing uses.
	PreserveBindings, PreserveInterface, PreserveSpecConstants bool

	StripDebug       bool // remove names, lines, source text and full debug information
	StripNonSemantic bool // remove non-semantic instructions, and HLSL's decorations for reflection

	// Verify interprets the module before and after on made-up inputs, and makes any difference an error.
	Verify bool
}

// Optimized is the result of [Optimize].
type Optimized struct {
	Binary []byte
	// Skipped, if not nil, says what weft does not know in the input, of which Binary is then a copy.
	Skipped error
	// Unverified, if not nil, says why Verify could not judge the result. It found no difference.
	Unverified error
}

// Optimize rewrites a SPIR-V module of any stage into one that gives the same
// results, in the same version of SPIR-V. The same input and options always give
// the same bytes. It neither changes nor keeps binary.
func Optimize(binary []byte, options OptimizeOptions) (result Optimized, err error) {
	defer catch("", &err)
	if options.Math > Fast {
		return result, fmt.Errorf("the math mode is %d, which is neither Exact nor Fast", options.Math)
	}
	if options.Goal == nil {
		options.Goal = ForSpeed
	}
	o := optimizer{OptimizeOptions: options, input: binary}
	output, err := o.smallest(options.Goal.Recipe())
	if unknown, ok := errors.AsType[*spirv.UnknownError](err); ok {
		if o.specializes() || o.FreezeSpec {
			return result, fmt.Errorf("%w, so it cannot set the module's specialization constants", unknown)
		}
		return Optimized{Binary: slices.Clone(binary), Skipped: unknown}, nil
	}
	if err == nil && options.Verify {
		result.Unverified, err = o.verify(output)
	}
	if err == nil {
		result.Binary = output
	}
	return result, err
}

type optimizer struct {
	OptimizeOptions
	input            []byte
	frozen, defaults map[uint32]uint64 // bits by ID
}

func (o *optimizer) specializes() bool { return len(o.Spec)+len(o.SpecDefaults) > 0 }

// smallest applies the recipe, or if that is for size and makes a legal module larger, does without.
func (o *optimizer) smallest(recipe opt.Recipe) ([]byte, error) {
	output, err := o.rewrite(recipe)
	if err != nil || !recipe.Size || len(output) <= len(o.input) {
		return output, err
	}
	if m, err := spirv.Read(o.input); err != nil || opt.MayNeedLegalizing(m) {
		return output, err
	}
	if !o.specializes() && !o.FreezeSpec && !o.StripDebug && !o.StripNonSemantic {
		return slices.Clone(o.input), nil
	}
	plain, err := o.rewrite(opt.Recipe{})
	if len(plain) < len(output) {
		return plain, err
	}
	return output, nil
}

func (o *optimizer) rewrite(recipe opt.Recipe) ([]byte, error) {
	m, err := spirv.Read(o.input)
	if err != nil {
		return nil, err
	}
	if err := o.specialize(m); err != nil {
		return nil, err
	}
	o.strip(m)
	if err := opt.Run(m, recipe.Steps, opt.Options{
		Target: opt.TargetSPIRV, FastMath: o.Math == Fast, Fuse: o.Fuse, Size: recipe.Size, AfterPass: recipe.AfterPass,
		PreserveBindings: o.PreserveBindings, PreserveInterface: o.PreserveInterface, PreserveSpecConstants: o.PreserveSpecConstants,
	}); err != nil {
		return nil, err
	}
	return spirv.Write(m)
}

func (o *optimizer) specialize(m *ir.Module) (err error) {
	if !o.specializes() && !o.FreezeSpec {
		return nil
	}
	module := &Module{code: m}
	if o.frozen, err = module.specBits(o.Spec); err != nil {
		return err
	}
	constants := module.SpecConstants()
	absent := func(v SpecValue) bool { return v.value.kind != KindOpaque && !slices.ContainsFunc(constants, v.names) }
	if o.defaults, err = module.specBits(slices.DeleteFunc(slices.Clone(o.SpecDefaults), absent)); err != nil {
		return err
	}
	opt.SetSpecDefaults(m, o.defaults)
	return opt.Specialize(m, o.frozen, o.FreezeSpec)
}

func (v SpecValue) names(c SpecConstant) bool {
	return v.byName && c.Name == v.name || !v.byName && c.ID == v.id
}

func (o *optimizer) strip(m *ir.Module) {
	if o.StripDebug {
		opt.StripDebug(m)
	}
	if o.StripNonSemantic {
		opt.StripNonSemantic(m)
	}
}

// verify compares the input with the very bytes of the output, so that the writer is under test too.
func (o *optimizer) verify(output []byte) (unverified, err error) {
	const seed = 1
	before, err := spirv.Read(o.input)
	if err != nil {
		return nil, err
	}
	after, err := spirv.Read(output)
	if err != nil {
		return nil, fmt.Errorf("this is a bug in weft, please report it: its result cannot be read: %w", err)
	}
	values := map[uint32]uint64{}
	maps.Copy(values, o.defaults)
	maps.Copy(values, o.frozen)
	opt.SetSpecDefaults(before, values) // the comparison varies only those that are still open afterwards
	var options equiv.Options
	if o.Math == Fast && !opt.HasInvariant(before) {
		options.Tolerance = equiv.FastMathTolerance
	}
	switch result := options.Compare(before, after, seed); result.Verdict {
	case equiv.Different:
		return nil, fmt.Errorf("the optimized module differs, in entry point %s: %s; %s", result.Entry, result.Reason, o.blame())
	case equiv.Unjudged:
		return fmt.Errorf("entry point %s: %s", result.Entry, result.Reason), nil
	}
	return nil, nil
}

func (o *optimizer) blame() string {
	if o.Math == Fast {
		return "fast math may not suit this shader"
	}
	return "please report it"
}
