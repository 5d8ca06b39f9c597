package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/launchgen"
)

func genCommand() *cobra.Command {
	var g generator
	cmd := &cobra.Command{
		Use:   "gen [PACKAGE]...",
		Short: "Write typed launchers for the Go kernels of a package",
		Long: "Write " + launchgen.FileName + ", with a typed launcher for each function that is marked //weft:kernel.\n" +
			"A package is a directory, an import path or a pattern, and by default the current directory.",
		Example: "  //go:generate go tool weft gen\n  weft gen -check ./...",
		RunE: work(func(cmd *cobra.Command, args []string) error {
			g.stderr = cmd.ErrOrStderr()
			return g.packages(cmd.Context(), args)
		}),
	}
	cmd.Flags().BoolVar(&g.check, "check", false, "write nothing, and fail if the launchers are out of date (also -check)")
	return cmd
}

// withGoSpelling lets gen's flag have one dash, as those of Go's own tools do.
func withGoSpelling(args []string) []string {
	args = append([]string{}, args...)
	if at := slices.Index(args, "-check"); at > 0 && args[0] == "gen" {
		args[at] = "--check"
	}
	return args
}

type generator struct {
	check  bool
	stderr io.Writer
	failed bool
}

func (g *generator) packages(ctx context.Context, patterns []string) error {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	for _, pattern := range patterns {
		dirs, err := packageDirs(ctx, pattern)
		g.note(err)
		for _, dir := range dirs {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			g.note(g.directory(ctx, dir, len(dirs) == 1))
		}
	}
	if g.failed {
		return errReported
	}
	return nil
}

func (g *generator) directory(ctx context.Context, dir string, alone bool) error {
	if g.check {
		return launchgen.Check(ctx, dir)
	}
	switch outcome, err := launchgen.Write(ctx, dir); {
	case err != nil:
		return err
	case outcome == launchgen.Removed:
		report(g.stderr, fmt.Errorf("removed %s, since %w", filepath.Join(dir, launchgen.FileName), gofront.ErrNoKernel))
	case outcome == launchgen.NoKernel && alone:
		report(g.stderr, fmt.Errorf("nothing to do in %s, since %w", dir, gofront.ErrNoKernel))
	}
	return nil
}

func (g *generator) note(err error) {
	if err != nil {
		g.failed = true
		report(g.stderr, err)
	}
}

// packageDirs asks the go command about whatever is not a directory.
func packageDirs(ctx context.Context, pattern string) ([]string, error) {
	switch info, err := os.Stat(pattern); {
	case filepath.Base(pattern) == "...": // Windows drops dots from the end of a name, and so finds a directory
	case err == nil && info.IsDir():
		return []string{pattern}, nil
	case err == nil:
		return nil, fmt.Errorf("%s is a file: name its directory, since launchers are for a whole package", pattern)
	}
	list := exec.CommandContext(ctx, "go", "list", "-e", "-find", "-f", "{{if or .GoFiles .CgoFiles .InvalidGoFiles}}{{.Dir}}{{end}}", "--", pattern)
	output, err := list.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("%s: %s", pattern, exit.Stderr)
	} else if err != nil {
		return nil, fmt.Errorf("%s is no directory, and the go command cannot be asked about it: %w", pattern, err)
	}
	dirs := strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(dirs) == 0 {
		return nil, fmt.Errorf("%s matches no Go package", pattern)
	}
	here, _ := os.Getwd() // without it, the paths stay absolute
	for i, dir := range dirs {
		if relative, err := filepath.Rel(here, dir); err == nil && filepath.IsLocal(relative) {
			dirs[i] = relative
		}
	}
	return dirs, nil
}
