package main

// The command line of opt, which is spirv-opt's with some flags more.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/shaderfile"
)

// standardStream is the name of standard input or output.
const standardStream = "-"

type optFlags struct {
	weft.OptimizeOptions
	recipe         opt.Recipe
	inputs         []string
	output, outDir string
	env            targetEnv
	threads        int
	stats, version bool
}

// Recipe makes the flags a [weft.Goal].
func (f *optFlags) Recipe() opt.Recipe { return f.recipe }

// targetEnv is a value of --target-env.
type targetEnv struct {
	name    string
	version uint32 // the newest SPIR-V that it takes
}

var targetEnvs = []targetEnv{
	{"vulkan1.0", 0x10000}, {"vulkan1.1", 0x10300}, {"vulkan1.1spv1.4", 0x10400}, {"vulkan1.2", 0x10500},
	{"vulkan1.3", 0x10600}, {"vulkan1.4", 0x10600},
	{"spv1.0", 0x10000}, {"spv1.1", 0x10100}, {"spv1.2", 0x10200}, {"spv1.3", 0x10300},
	{"spv1.4", 0x10400}, {"spv1.5", 0x10500}, {"spv1.6", 0x10600},
	{"opengl4.0", 0x10000}, {"opengl4.1", 0x10000}, {"opengl4.2", 0x10000}, {"opengl4.3", 0x10000}, {"opengl4.5", 0x10000},
}

func (f *optFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the result to `FILE`, or with - to standard output")
	flags.StringVar(&f.outDir, "out-dir", "", "write each result to `DIR`, under the name of its input")
	flags.BoolFunc("speed", "optimize for speed; the same as -O", onlyBare(func() { f.addGoal(weft.ForSpeed) }))
	flags.BoolFunc("size", "optimize for size; the same as -Os", onlyBare(func() { f.addGoal(weft.ForSize) }))
	flags.BoolFunc("legalize-hlsl", "take images and pointers out of where Vulkan forbids them", onlyBare(func() { f.addGoal(weft.ForLegality) }))
	flags.BoolVar(&f.Verify, "verify", false, "interpret each module before and after, and write nothing if they differ")
	flags.Func("math", "use `exact|fast` floating-point math (default exact)", func(name string) error {
		var parsed compileFlags
		err := parsed.setMath(name)
		f.Math = parsed.Math
		return err
	})
	flags.BoolVar(&f.Fuse, "fuse", false, "form fused multiply-adds where the math mode allows them")
	flags.Func("spec", "freeze one specialization constant, as `ID=VALUE` or NAME=VALUE", specInto(&f.Spec))
	flags.Func("set-spec-const-default-value", "change defaults, as `\"ID:VALUE ...\"`", f.addSpecDefaults)
	flags.BoolVar(&f.FreezeSpec, "freeze-spec-const", false, "freeze all specialization constants")
	flags.BoolVar(&f.PreserveBindings, "preserve-bindings", false, "keep unused buffers and images")
	flags.BoolVar(&f.PreserveInterface, "preserve-interface", false, "keep unused inputs")
	flags.BoolVar(&f.PreserveSpecConstants, "preserve-spec-constants", false, "keep unused specialization constants")
	flags.BoolVar(&f.StripDebug, "strip-debug", false, "remove names, lines, source text and debug information")
	flags.BoolVar(&f.StripNonSemantic, "strip-nonsemantic", false, "remove non-semantic instructions and HLSL's reflection")
	flags.Func("target-env", "refuse a module that is too new for `ENV`, such as vulkan1.2 or spv1.5", f.setTargetEnv)
	flags.BoolFunc("validate-after-all", "check weft's own form of the module after each pass", onlyBare(func() {
		f.recipe.AfterPass = func(_ string, m *ir.Module) error { return ir.Verify(m) }
	}))
	flags.BoolVar(&f.stats, "stats", false, "print instructions and bytes, before and after, to standard error")
	flags.Func("threads", "work on at most `N` files at once (default one for each core)", countInto(&f.threads, 0))
	flags.BoolVar(&f.version, "version", false, "print weft's version")
}

// onlyBare makes the setter of a flag that does something each time, and so has no false.
func onlyBare(act func()) func(string) error {
	return func(value string) error {
		if value != "true" {
			return errors.New("it takes no value")
		}
		act()
		return nil
	}
}

func (f *optFlags) addGoal(goal weft.Goal) {
	recipe := goal.Recipe()
	f.recipe.Steps = append(f.recipe.Steps, recipe.Steps...)
	f.recipe.Size = f.recipe.Size || recipe.Size
}

func specInto(values *[]weft.SpecValue) func(string) error {
	return func(text string) error {
		var parsed compileFlags
		err := parsed.addSpec(text)
		*values = append(*values, parsed.Spec...)
		return err
	}
}

func (f *optFlags) addSpecDefaults(list string) error {
	for pair := range strings.FieldsSeq(list) {
		key, value, _ := strings.Cut(pair, ":")
		base := 10
		if strings.HasPrefix(key, "0x") {
			base = 0
		}
		id, err := strconv.ParseUint(key, base, 32)
		if err != nil || value == "" {
			return errors.New(`write pairs of ID:VALUE with spaces between them, such as "1:100 2:0.5"`)
		}
		if err := specInto(&f.SpecDefaults)(fmt.Sprintf("%d=%s", id, value)); err != nil {
			return err
		}
	}
	return nil
}

func (f *optFlags) setTargetEnv(name string) error {
	at := slices.IndexFunc(targetEnvs, func(e targetEnv) bool { return e.name == name })
	if at < 0 {
		return errors.New("weft knows vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, spv1.0 to spv1.6, and opengl4.0 to opengl4.5")
	}
	f.env = targetEnvs[at]
	return nil
}

// parse reads the command line. Cobra cannot, since to it -Os is two flags.
func (f *optFlags) parse(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	args, err := f.respell(flags, args, true)
	if err != nil {
		return err
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if help, _ := flags.GetBool("help"); help {
		return pflag.ErrHelp
	}
	if f.Goal, f.inputs = f, flags.Args(); f.version {
		return nil
	}
	return f.checkFiles()
}

// respell gives spirv-opt's flags of one dash their long names, puts the flags of
// a -Oconfig file in its place, and declares those of spirv-opt's other flags that are used.
func (f *optFlags) respell(flags *pflag.FlagSet, args []string, mayInclude bool) (spelled []string, err error) {
	isValue := false
	for i, arg := range args {
		path, isConfig := strings.CutPrefix(arg, "-Oconfig=")
		switch {
		case isValue:
			spelled, isValue = append(spelled, arg), false
		case arg == "--":
			return append(spelled, args[i:]...), nil
		case arg == "-O":
			spelled = append(spelled, "--speed")
		case arg == "-Os":
			spelled = append(spelled, "--size")
		case isConfig && mayInclude:
			included, err := f.include(flags, path)
			if err != nil {
				return nil, shaderfile.Blame(path, err)
			}
			spelled = append(spelled, included...)
		case strings.HasPrefix(arg, "-O"):
			return nil, fmt.Errorf("%s is not allowed here: there are -O, -Os and, on the command line, -Oconfig=FILE", arg)
		case strings.HasPrefix(arg, "--"):
			name, _, hasValue := strings.Cut(arg[2:], "=")
			if err := f.declare(flags, name); err != nil {
				return nil, err
			}
			flag := flags.Lookup(name)
			spelled, isValue = append(spelled, arg), flag != nil && flag.NoOptDefVal == "" && !hasValue
		default:
			spelled, isValue = append(spelled, arg), arg == "-o"
		}
	}
	return spelled, nil
}

// include reads a file of flags, in which a line that begins with # is a comment.
func (f *optFlags) include(flags *pflag.FlagSet, path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var args []string
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			args = append(args, strings.Fields(line)...)
		}
	}
	return f.respell(flags, args, false)
}

func (f *optFlags) checkFiles() error {
	switch {
	case f.output == "" && f.outDir == "":
		return errors.New("say where to write, with -o FILE, -o - or --out-dir DIR")
	case f.output != "" && f.outDir != "":
		return errors.New("give -o or --out-dir, not both")
	case f.output != "" && len(f.inputs) > 1:
		return fmt.Errorf("-o takes one input, and %q is a second: use --out-dir", f.inputs[1])
	case f.output != "" && len(f.inputs) == 0:
		f.inputs = []string{standardStream}
	case len(f.inputs) == 0:
		return errors.New("name at least one .spv file")
	case f.outDir != "" && slices.Contains(f.inputs, standardStream):
		return errors.New("standard input has no name to write under --out-dir: use -o")
	}
	inputOf := make(map[string]string, len(f.inputs))
	for _, input := range f.inputs {
		output := f.outputOf(input)
		if other, taken := inputOf[outfile.Key(output)]; taken {
			return fmt.Errorf("%s and %s would both be written to %s", other, input, output)
		}
		inputOf[outfile.Key(output)] = input
	}
	return nil
}

func (f *optFlags) outputOf(input string) string {
	if f.output != "" {
		return f.output
	}
	name := filepath.Base(input)
	if shaderfile.IsGLSL(input) {
		name += ".spv"
	}
	return strings.TrimSuffix(f.outDir, string(filepath.Separator)) + string(filepath.Separator) + name
}
