// Weft compiles and runs data-parallel kernels. "weft help" lists its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // bad input or a failed run
	exitUsage  = 2
)

func main() {
	keepHeapFloor()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	args := os.Args[1:]
	if runtime.GOOS == "windows" {
		args = expandWildcards(args)
	}
	os.Exit(execute(ctx, args, os.Stdout, os.Stderr))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Run kernels in Go or SPIR-V as SIMD machine code or on a GPU, optimize shaders, and compile particle effects",

		Example: "  weft run kernel.go --size 1000 --buffer x=x.npy --save x=out.npy\n  weft explain kernel.go\n  weft opt -O in.spv -o out.spv",
		Version: version(),

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(), benchCommand(), checkCommand(), testCommand(), devicesCommand(), explainCommand(), optCommand(), buildCommand(), genCommand(), fxCommand())
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil { // cobra's own exits with 0 for a command that does not exist
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
	offerChoices(root)
	return root
}

// execute runs a command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(withGoSpelling(args)) // for nil, cobra would read os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	if len(args) == 0 {
		fmt.Fprint(stderr, root.UsageString())
		return exitUsage
	}
	cmd, err := root.ExecuteContextC(ctx)
	_, failed := errors.AsType[failure](err)
	switch {
	case err == nil:
		return exitOK
	case !failed:
		report(stderr, fmt.Errorf("%s (see '%s --help')", strings.TrimSpace(err.Error()), cmd.CommandPath()))
		return exitUsage
	case ctx.Err() != nil:
		report(stderr, errors.New("interrupted"))
	case !errors.Is(err, errReported):
		report(stderr, err)
	}
	return exitFailed
}

// offerChoices lets a shell complete the value of each flag whose help lists its choices, as `a|b`.
func offerChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(flag); strings.Contains(value, "|") {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(strings.Split(value, "|"), cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, child := range cmd.Commands() {
		offerChoices(child)
	}
}

// version is the one that the go command stamped: a tag, or else the time and the hash of a commit.
func version() string {
	release := "(unknown)"
	if info, found := debug.ReadBuildInfo(); found {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// failure marks an error of the work itself. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported")

const timeToCleanUp = 2 * time.Second

// work makes the body of a command, which runs once its command line has been accepted.
func work(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// Compiling cannot be cancelled, so after an interrupt a body has only a moment to clean up.
		patience, giveUp := context.WithCancel(context.WithoutCancel(cmd.Context()))
		defer giveUp()
		defer context.AfterFunc(cmd.Context(), func() { time.AfterFunc(timeToCleanUp, giveUp) })()
		if err := await(patience, func() error { return body(cmd, args) }); err != nil {
			return failure{err}
		}
		return nil
	}
}

func guard(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this is a bug in weft, please report it: %v", cause)
		}
	}()
	return step()
}

// await runs a step that cannot be cancelled, such as reading from a pipe, and
// abandons it if ctx ends. After an error, what the step sets must not be read.
func await(ctx context.Context, step func() error) error {
	done := make(chan error, 1)
	go func() { done <- guard(step) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func report(stderr io.Writer, err error) {
	for _, err := range eachError(err) {
		fmt.Fprintln(stderr, "weft:", oneLine(err.Error()))
	}
}

// oneLine keeps names that come from files from breaking a line or steering the terminal.
func oneLine(text string) string {
	isControl := func(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }
	return strings.Join(strings.FieldsFunc(text, isControl), " ")
}
