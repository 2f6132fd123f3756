// Package cli is the command vpinn. It is a package so that a program can register trial
// spaces of its own and then call [Main].
//
// Start at Main. command.go parses the arguments of a subcommand, and each subcommand has
// a file of its name. docs/commands.md describes them.
package cli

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

	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// The exit statuses.
const (
	exitDone        = 0
	exitCannotRun   = 1
	exitBadInput    = 2
	exitFailed      = 3
	exitInterrupted = 130
)

var commands = []command{solveCommand, fitCommand, evalCommand, compareCommand, reportCommand, benchCommand, casesCommand}

// console holds the standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// Main runs the command with the process's arguments, and exits.
func Main() {
	limitGarbage(debug.SetMemoryLimit(-1))
	os.Exit(run(context.Background(), os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

// run executes a command line, and returns the exit status.
func run(ctx context.Context, args []string, c console) int {
	err := dispatch(ctx, args, c)
	code := exitCode(err)
	if code == exitInterrupted {
		fmt.Fprintln(c.err, "vpinn: interrupted")
	} else if err != nil {
		fmt.Fprintln(c.err, "vpinn:", err)
	}
	return code
}

func dispatch(ctx context.Context, args []string, c console) error {
	if len(args) == 0 {
		fmt.Fprint(c.err, overview())
		return usageError("a command is missing")
	}
	switch name := args[0]; {
	case name == "help" && len(args) > 1:
		args = []string{args[1], "--help"}
	case name == "help", name == "--help", name == "-h":
		_, err := io.WriteString(c.out, overview())
		return err
	case name == "version", name == "--version":
		_, err := fmt.Fprintln(c.out, version())
		return err
	}
	var names []string
	for _, cmd := range commands {
		if cmd.name == args[0] {
			return cmd.execute(ctx, args[1:], c)
		}
		names = append(names, cmd.name)
	}
	return usageError(spelling.Unknown("command", args[0], names).Error())
}

func overview() string {
	var text strings.Builder
	text.WriteString("vpinn solves convection-dominated problems with physics-informed networks and adaptive elements.\n")
	text.WriteString("\nUsage: vpinn COMMAND [flags]\n\nCommands:\n")
	for _, cmd := range commands {
		fmt.Fprintf(&text, "  %-9s%s\n", cmd.name, cmd.summary)
	}
	text.WriteString("\nExamples:\n  vpinn solve outflow --out run\n  vpinn solve --help\n  vpinn --version\n")
	return text.String()
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("vpinn %s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// interruptible returns a context that Ctrl-C, SIGTERM or the loss of the terminal cancels.
// Later signals are absorbed, since schedulers and timeout(1) send more than one.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // to catch it would undo nohup(1)
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// usageError is a fault in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// verdictError is the advice that goes with a failed verdict.
type verdictError string

func (e verdictError) Error() string { return "failed: " + string(e) }

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case is[verdictError](err):
		return exitFailed
	case is[usageError](err), is[*vpinn.InputError](err), is[*problemfile.Error](err), is[*points.Error](err):
		return exitBadInput
	}
	return exitCannotRun
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
