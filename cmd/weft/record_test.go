package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/apirecord"
)

// everyCommand includes those that cobra adds when it runs.
func everyCommand() []*cobra.Command {
	root := rootCommand()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	commands := []*cobra.Command{root}
	for i := 0; i < len(commands); i++ {
		commands = append(commands, commands[i].Commands()...)
	}
	return commands
}

func TestCommandsAndFlagsAreRecorded(t *testing.T) {
	lines := []string{fmt.Sprint("exit statuses: ", exitOK, exitFailed, exitUsage)}
	for _, cmd := range everyCommand() {
		lines = append(lines, cmd.CommandPath())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			long := cmd.CommandPath() + " --" + flag.Name
			if lines = append(lines, long); flag.Shorthand != "" {
				lines = append(lines, cmd.CommandPath()+" -"+flag.Shorthand)
			}
			if value, _ := pflag.UnquoteUsage(flag); strings.Contains(value, "|") {
				for choice := range strings.SplitSeq(value, "|") {
					lines = append(lines, long+"="+choice)
				}
			}
		})
	}
	t.Run("spellings", func(t *testing.T) { lines = append(lines, otherSpellings(t)...) })
	apirecord.Check(t, "../../api/command.txt", lines)
}

// otherSpellings returns what the commands take besides the flags that they declare. Each is tried, since it is code that takes them.
func otherSpellings(t *testing.T) (lines []string) {
	t.Helper()
	inScratch(t)
	write(t, "FILE", []byte("-Os"))
	flags := []string{"-O", "-Os", "-Oconfig=FILE", "--strip-reflect"}
	for _, row := range passFlags {
		for name := range strings.FieldsSeq(row.names) {
			name, takesNumber := strings.CutSuffix(name, "=")
			if flags = append(flags, "--"+name); takesNumber {
				flags = append(flags, "--"+name+"=100")
			}
		}
	}
	for _, env := range targetEnvs {
		flags = append(flags, "--target-env="+env.name)
	}
	for _, flag := range flags {
		succeed(t, "opt "+flag+" --version")
		lines = append(lines, "weft opt "+flag)
	}
	succeed(t, "gen -check --help")
	return append(lines, "weft gen -check")
}

// The numbers are spelled out, since scripts depend on them.
func TestExitStatusesOfEveryCommand(t *testing.T) {
	inScratch(t)
	for _, cmd := range everyCommand() {
		verb := strings.TrimPrefix(cmd.CommandPath(), "weft")
		for flag, want := range map[string]int{" --help": 0, " --no-such-flag": 2} {
			if status, _, stderr := command(t.Context(), verb+flag); status != want {
				t.Errorf("weft%s%s: got status %d, want %d: %s", verb, flag, status, want, stderr)
			}
		}
	}
	for _, line := range []string{
		"run absent --size 1", "bench absent --size 1", "check absent", "test absent", "explain absent", "opt absent -o out", "build absent.go -o out",
		"gen ./absent", "fx build absent.go -o out", "fx dis absent", "fx asm absent -o out", "fx opt absent -o out", "fx render absent -o out.png",
	} {
		if status, _, stderr := command(t.Context(), line); status != 1 {
			t.Errorf("weft %s: got status %d, want 1: %s", line, status, stderr)
		}
	}
}
