package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/explain"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/shaderfile"
	"github.com/weft/weft/internal/spirv"
)

// The stages of --ir.
const (
	asRead    = "read"
	optimized = "optimized"
	lowered   = "lowered"
)

func explainCommand() *cobra.Command {
	var e explainer
	cmd := &cobra.Command{
		Use:   "explain KERNEL",
		Short: "Say why a kernel is slow, by source line",
		Long: "Compile a kernel for the CPU, run nothing, and say what became of it: which values are uniform, which\n" +
			"accesses are contiguous, transposed or gathered, which branches diverge, the width, and the spills.\n" +
			"What is slow in the innermost loops comes first.",
		Example: "  weft explain blur.comp\n  weft explain kernels.go --entry Blur --math fast --lines\n" +
			"  weft explain blur.spv --asm --arch arm64\n  weft explain shade.frag --ir\n  weft explain blur.comp --html blur.html",
		Args: e.checkArgs,
		RunE: work(func(cmd *cobra.Command, args []string) error {
			return e.explain(cmd.Context(), args[0], cmd.OutOrStdout())
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&e.Entry, "entry", "", "the entry point's `NAME`, if there are several")
	e.registerSpec(cmd)
	flags.Func("math", "use `exact|fast` floating-point math (default exact)", e.setMath)
	flags.BoolVar(&e.CheckBounds, "check-bounds", false, "compile a shader as weft run --check-bounds does")
	flags.Func("arch", "compile for `amd64|arm64` (default this machine's)", choiceInto(&e.arch, "amd64", "arm64"))
	flags.BoolVar(&e.lines, "lines", false, "report on every line")
	flags.BoolVar(&e.asm, "asm", false, "print the machine code beside its source")
	flags.Func("ir", "print the IR, at the stage `read|optimized|lowered`; as read, that of any module", choiceInto(&e.stage, asRead, optimized, lowered))
	flags.Lookup("ir").NoOptDefVal = asRead
	flags.StringVar(&e.page, "html", "", "write a page with the source, each pass, the control flow and the machine code to `FILE`")
	return cmd
}

type explainer struct {
	jobFlags
	arch, stage, page string
	lines, asm        bool
}

func choiceInto(choice *string, choices ...string) func(string) error {
	return func(text string) error {
		if *choice = text; !slices.Contains(choices, text) {
			return fmt.Errorf("it has to be %s", strings.Join(choices, " or "))
		}
		return nil
	}
}

func (e *explainer) checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 1 && e.stage == asRead && slices.ContainsFunc(args, func(a string) bool { return a == asRead || a == optimized || a == lowered }):
		return errors.New("join the stage to its flag, as in --ir=lowered")
	case len(args) != 1:
		return errors.New("name one kernel, a .go, .spv or .comp file")
	case e.lines && e.asm, e.stage != "" && (e.lines || e.asm):
		return errors.New("give only one of --lines, --asm and --ir")
	case cmd.Flags().Changed("html") && e.page == "":
		return errors.New("--html needs the name of a file")
	}
	return nil
}

func (e *explainer) explain(ctx context.Context, path string, stdout io.Writer) error {
	files, err := e.planPage(path)
	if err != nil {
		return err
	}
	in, err := readInput(ctx, path)
	if err != nil {
		return err
	}
	var text string
	var page []byte
	if err := await(ctx, func() (err error) {
		text, page, err = e.render(path, in)
		return err
	}); err != nil {
		return shaderfile.Blame(path, err)
	}
	if files != nil {
		if err := files.Write(ctx, page); err != nil {
			return err
		}
	}
	_, err = io.WriteString(stdout, text)
	return err
}

func (e *explainer) planPage(kernel string) (files *outfile.Set, err error) {
	if e.page == "" {
		return nil, nil
	}
	input, _ := os.Stat(kernel)
	if output, err := os.Stat(e.page); err == nil && os.SameFile(input, output) {
		return nil, fmt.Errorf("%s: the page would overwrite the kernel", e.page)
	}
	return outfile.Plan(e.page)
}

func (e *explainer) render(path string, in input) (text string, page []byte, err error) {
	subject, err := subjectOf(path, in)
	if err != nil {
		return "", nil, err
	}
	if e.stage == asRead && e.page == "" {
		return irtext.Print(subject.Code), nil, nil
	}
	report, err := explain.Kernel(subject, explain.Options{Options: e.Options, Arch: e.arch, Passes: e.page != "", Optimized: e.stage == optimized})
	if err != nil {
		if !slices.ContainsFunc(subject.Module.EntryPoints(), func(p weft.EntryPoint) bool { return p.Stage == weft.Compute }) {
			err = fmt.Errorf("%w; --ir prints the IR of any module", err)
		}
		return "", nil, err
	}
	if e.page != "" {
		page, err = report.Page()
	}
	switch {
	case e.lines:
		text = report.Lines()
	case e.asm:
		text = report.Assembly()
	case e.stage == asRead:
		text = irtext.Print(subject.Code)
	case e.stage == optimized:
		text = report.OptimizedIR()
	case e.stage == lowered:
		text = report.LoweredIR()
	case e.page == "":
		text = report.Summary()
	}
	return text, page, err
}

func subjectOf(path string, in input) (subject explain.Input, err error) {
	subject.Path = path
	if subject.Module, err = in.load(); err != nil {
		return subject, err
	}
	if in.source != nil {
		subject.Code = gokernel.Unwrap(subject.Module).Code
	} else {
		subject.Code, err = spirv.Read(in.binary)
	}
	return subject, err
}
