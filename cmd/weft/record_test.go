package main

import (
	"fmt"
	"testing"

	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/apirecord"
)

func TestCommandsAndFlagsAreRecorded(t *testing.T) {
	lines := []string{fmt.Sprint("exit statuses: ", exitOK, exitFailed, exitUsage)}
	for commands := rootCommand().Commands(); len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		commands, lines = append(commands, cmd.Commands()...), append(lines, cmd.CommandPath())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if lines = append(lines, cmd.CommandPath()+" --"+flag.Name); flag.Shorthand != "" {
				lines = append(lines, cmd.CommandPath()+" -"+flag.Shorthand)
			}
		})
	}
	apirecord.Check(t, "../../api/command.txt", lines)
}
