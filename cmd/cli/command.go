package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// command is one subcommand.
type command struct {
	name, summary string
	operands      string // as the usage line shows them
	least, most   int    // the number of operands
	details       string
	examples      []string
	// declare adds the command's flags, and returns the action that reads them.
	declare func(flags *pflag.FlagSet) action
}

// action runs a subcommand whose flags have been parsed.
type action func(ctx context.Context, operands []string, c console) error

// execute parses the arguments after the command's name, and runs it.
func (cmd command) execute(ctx context.Context, args []string, c console) error {
	flags := pflag.NewFlagSet(cmd.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {}
	act := cmd.declare(flags)
	if err := checkValuesGiven(flags, args); err != nil {
		return err
	}
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		_, err := io.WriteString(c.out, cmd.help(flags))
		return err
	case err != nil:
		return flagError(flags, err)
	case flags.NArg() < cmd.least:
		return usageError("an argument is missing; write " + cmd.usage() + ", as in: " + cmd.examples[0])
	case flags.NArg() > cmd.most:
		const text = "unexpected argument %q; write %s, with quotes round any value that has spaces"
		return usageError(fmt.Sprintf(text, flags.Arg(cmd.most), cmd.usage()))
	}
	return act(ctx, flags.Args(), c)
}

func (cmd command) usage() string { return "vpinn " + cmd.name + " " + cmd.operands }

func (cmd command) help(flags *pflag.FlagSet) string {
	usage, details := cmd.usage(), cmd.details
	if flags.HasFlags() {
		usage += " [flags]"
		details += "\n\nFlags:\n" + strings.TrimRight(flags.FlagUsages(), "\n")
	}
	return fmt.Sprintf("Usage: %s\n\n%s\n\nExamples:\n  %s\n", usage, details, strings.Join(cmd.examples, "\n  "))
}

// checkValuesGiven refuses a flag that needs a value and is followed by another flag, which pflag would take as the value.
func checkValuesGiven(flags *pflag.FlagSet, args []string) error {
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, isLong := strings.CutPrefix(args[i], "--")
		flag, next := flags.Lookup(name), args[i+1]
		if isLong && flag != nil && flag.NoOptDefVal == "" && isFlag(flags, next) {
			const text = "--%[1]s: a value is missing before %[2]s; if that is the value, write --%[1]s=%[2]s"
			return usageError(fmt.Sprintf(text, name, next))
		}
	}
	return nil
}

// isFlag reports whether an argument is meant as a flag. One dash may also start a value, such as -1 or -x+2.
func isFlag(flags *pflag.FlagSet, arg string) bool {
	rest, hasDash := strings.CutPrefix(arg, "-")
	name, _, _ := strings.Cut(rest, "=")
	return hasDash && (strings.HasPrefix(name, "-") || name == "h" || name == "help" || flags.Lookup(name) != nil)
}

// flagError rewords an error of pflag, and suggests the flag that may have been meant.
func flagError(flags *pflag.FlagSet, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usageError(fmt.Sprintf("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap()))
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError(err.Error())
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	names = append(names, "--help")
	typed := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = "-" + letters
	}
	return usageError(spelling.Unknown("flag", typed, names).Error())
}
