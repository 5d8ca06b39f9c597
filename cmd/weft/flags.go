package main

// The flags that say how to compile and run a kernel. A value that can be seen
// to be wrong without opening a file is refused here, as bad usage.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/vulkan"
)

// compileFlags are shared by every command that compiles.
type compileFlags struct {
	weft.Options
	vulkan *vulkan.Options // of a device that is yet to be opened
}

// jobFlags are shared by run and bench.
type jobFlags struct {
	compileFlags
	launch       weft.Launch
	buffers      []bufferFlag
	samplers     []samplerFlag
	mipmaps      []bufferName
	saves        []saveFlag
	pushFile     string
	uniforms     []weft.Arg
	uniformNames []string
	timeout      time.Duration
}

// bufferName is a binding as the command line writes it.
type bufferName struct {
	text         string
	numbered     bool
	set, binding int
	element      int
	address      uint64 // in place of a binding, if not 0
}

type bufferFlag struct {
	bufferName
	source string
	zeros  *bufferfile.Zeros // nil if the source is a file
}

type saveFlag struct {
	bufferName
	path string
}

func (f *compileFlags) register(cmd *cobra.Command) {
	cmd.Flags().Func("device", "run on `cpu|interp|vulkan` (default cpu); vulkan:N or vulkan:NAME picks one that weft devices lists", f.setDevice)
	cmd.Flags().Func("math", "use `exact|fast` floating-point math (default exact)", f.setMath)
}

func (f *compileFlags) registerSpec(cmd *cobra.Command) {
	cmd.Flags().Func("spec", "set a specialization constant, as `ID=VALUE` or NAME=VALUE", f.addSpec)
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Entry, "entry", "", "the entry point's `NAME`, if there are several")
	flags.Func("groups", "run `X[,Y[,Z]]` workgroups", countsInto(&f.launch.Groups))
	flags.Func("size", "run `X[,Y[,Z]]` invocations; a shader's are rounded up to whole workgroups", countsInto(&f.launch.Size))
	flags.Func("buffer", "give a buffer or an image as `B=SOURCE`: a file (raw, .npy or .png), zero:BYTES or zero:WxH:TYPE;\n"+
		"B is a name, a binding of set 0 or SET.BINDING, with [N] for an element of an array, or else @ADDRESS", f.addBuffer)
	flags.Func("sampler", "give a sampler as `B=WORDS`, such as 0=linear,clamp", f.addSampler)
	flags.Func("mipmaps", "give image `B` a whole chain of mip levels", func(name string) error {
		f.mipmaps = append(f.mipmaps, parseBufferName(name))
		return nil
	})
	flags.Func("save", "after the run, write a buffer or an image, as `B=FILE` (raw, .npy or .png)", f.addSave)
	flags.Func("push", "take the push constants from the raw bytes of `FILE`", f.setPush)
	flags.Func("set", "set a push constant or a uniform, as `NAME=VALUE`; commas part the numbers of a vector", f.addUniform)
	f.registerSpec(cmd)
	f.compileFlags.register(cmd)
	flags.BoolVar(&f.CheckBounds, "check-bounds", false, "fail if a shader accesses anything out of bounds, as a Go kernel always does")
	flags.Func("threads", "use at most `N` threads (default one for each core)", countInto(&f.launch.Threads, 0))
	flags.Func("timeout", "stop a run that takes longer than `D`, such as 500ms or 2m", durationInto(&f.timeout))
	cmd.Args = f.checkArgs
}

func (f *jobFlags) checkArgs(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name the kernel, a .go, .spv or .comp file")
	case len(args) > 1:
		return fmt.Errorf("there can be only one kernel, and %q is a second", args[1])
	case f.launch.Groups == nil && f.launch.Size == nil:
		return errors.New("say how much to run, with --size or --groups")
	case f.launch.Groups != nil && f.launch.Size != nil:
		return errors.New("give --size or --groups, not both")
	}
	return nil
}

func (f *compileFlags) setMath(name string) error {
	switch name {
	case "exact":
		f.Math = weft.Exact
	case "fast":
		f.Math = weft.Fast
	default:
		return errors.New("it has to be exact or fast")
	}
	return nil
}

func durationInto(d *time.Duration) func(string) error {
	return func(text string) (err error) {
		if *d, err = time.ParseDuration(text); err != nil || *d < 0 {
			return errors.New("write a time with its unit, such as 500ms or 2m")
		}
		return nil
	}
}

func (f *jobFlags) setPush(path string) error {
	switch {
	case path == "":
		return errors.New("name a file")
	case f.pushFile != "":
		return errors.New("it can be given only once")
	}
	f.pushFile = path
	return nil
}

func countInto(count *int, least int) func(string) error {
	return func(text string) (err error) {
		if *count, err = strconv.Atoi(text); err != nil || *count < least {
			return fmt.Errorf("write a whole number that is at least %d", least)
		}
		return nil
	}
}

func countsInto(counts *[]int) func(string) error {
	return func(text string) error {
		*counts = nil
		for part := range strings.SplitSeq(text, ",") {
			count, err := strconv.Atoi(strings.TrimSpace(part))
			if err != nil || count < 0 || len(*counts) == 3 {
				return errors.New("write one to three whole numbers with commas between them, such as 640,480")
			}
			*counts = append(*counts, count)
		}
		return nil
	}
}

// assignment splits "KEY=VALUE".
func assignment(text, form string) (key, value string, err error) {
	if key, value, _ = strings.Cut(text, "="); key == "" || value == "" {
		err = errors.New("write " + form)
	}
	return key, value, err
}

func parseBufferName(text string) bufferName {
	if digits, isAddress := strings.CutPrefix(text, "@"); isAddress {
		if address, err := strconv.ParseUint(digits, 0, 64); err == nil {
			return bufferName{text: text, address: address}
		}
	}
	base, index, _ := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	element, err := strconv.Atoi(index)
	if err != nil {
		base, element = text, 0
	}
	first, second, dotted := strings.Cut(base, ".")
	if !dotted {
		first, second = "0", first
	}
	set, setErr := strconv.Atoi(first)
	binding, bindingErr := strconv.Atoi(second)
	return bufferName{text: base, numbered: setErr == nil && bindingErr == nil, set: set, binding: binding, element: element}
}

func (f *jobFlags) addBuffer(text string) error {
	name, source, err := assignment(text, "B=FILE, B=zero:BYTES or B=zero:WxH:TYPE")
	if err != nil {
		return err
	}
	flag := bufferFlag{bufferName: parseBufferName(name), source: source}
	if form, isZero := strings.CutPrefix(source, "zero:"); isZero {
		flag.zeros = new(bufferfile.Zeros)
		*flag.zeros, err = bufferfile.ParseZeros(form)
	}
	f.buffers = append(f.buffers, flag)
	return err
}

func (f *jobFlags) addSave(text string) error {
	name, path, err := assignment(text, "B=FILE")
	f.saves = append(f.saves, saveFlag{parseBufferName(name), path})
	return err
}

func (f *jobFlags) addUniform(text string) error {
	name, list, err := assignment(text, "NAME=VALUE")
	if err != nil {
		return err
	}
	var values []any
	for part := range strings.SplitSeq(list, ",") {
		value, err := parseScalar(part)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	if slices.Contains(f.uniformNames, name) {
		return fmt.Errorf("%s is set twice", name)
	}
	f.uniformNames = append(f.uniformNames, name)
	f.uniforms = append(f.uniforms, weft.Set(name, values))
	return nil
}

func (f *compileFlags) addSpec(text string) error {
	key, scalar, err := assignment(text, "ID=VALUE or NAME=VALUE")
	if err != nil {
		return err
	}
	value, err := parseScalar(scalar)
	switch value := value.(type) {
	case bool:
		f.Spec = append(f.Spec, specValue(key, value))
	case int64:
		f.Spec = append(f.Spec, specValue(key, value))
	case uint64:
		f.Spec = append(f.Spec, specValue(key, value))
	case float64:
		f.Spec = append(f.Spec, specValue(key, value))
	}
	return err
}

func specValue[T weft.Scalar](key string, value T) weft.SpecValue {
	if id, err := strconv.Atoi(key); err == nil {
		return weft.Spec(id, value)
	}
	return weft.Spec(key, value)
}

// parseScalar returns a bool, an int64, a uint64 or a float64. Package weft
// converts it, once the kernel's type for it is known.
func parseScalar(text string) (any, error) {
	text = strings.TrimSpace(text)
	if text == "true" || text == "false" {
		return text == "true", nil
	}
	base := 10 // a leading zero does not mean octal
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil && n != 0 { // "-0" has to keep its sign
		return n, nil
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x, nil
	}
	return nil, fmt.Errorf("%q is not a number, true or false", text)
}
