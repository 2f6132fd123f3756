package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/export"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// output holds the flags that say where the result of solve or fit goes.
type output struct {
	flags                                        *pflag.FlagSet
	dir, write, imageFormat, colourScale, format *string
}

// outputFlags declares them. The American spelling of --colour-scale is read too.
func outputFlags(flags *pflag.FlagSet) *output {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "color", "colour", 1))
	})
	return &output{
		flags:       flags,
		dir:         textFlag(flags, "out", "write the result, the model and the pictures to `DIR`"),
		write:       textFlag(flags, "write", "`LIST` of what goes there (default: all): "+strings.Join(export.Parts(), ", ")),
		imageFormat: imageFormatFlag(flags),
		colourScale: textFlag(flags, "colour-scale", "`SCALE` of u in the pictures", "linear", "log"),
		format:      textFlag(flags, "format", "`FORMAT` of the result on stdout", "table", "json"),
	}
}

// folder prepares the folder of --out. Without that flag it returns nil.
func (o *output) folder() (*export.Folder, error) {
	if *o.dir == "" {
		return nil, needsOut(o.flags, "write", "image-format", "colour-scale")
	}
	style := figure.Style{Format: *o.imageFormat, LogScale: *o.colourScale == "log", Title: nameAsTyped(o.flags.Arg(0))}
	files := export.Options{Style: style}
	if *o.write != "" {
		files.Parts = strings.Split(strings.ReplaceAll(*o.write, " ", ""), ",")
	}
	if err := files.Check(); err != nil {
		return nil, usageError("--write: " + err.Error())
	}
	return export.NewFolder(*o.dir, files)
}

// solver runs a solve or a fit. If it is cut short, it may return the result so far with its error.
type solver = func(context.Context) (*vpinn.Result, error)

// run calls solve, which must use these settings, shows its progress and writes its result.
func (o *output) run(
	ctx context.Context, request *options.Request, problem *vpinn.Problem, settings *vpinn.Settings, c console, solve solver,
) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	folder, err := o.folder()
	if err != nil {
		return err
	}
	line := newLiveLine(c.err)
	settings.Progress = func(step vpinn.Step) { line.show(request.File.Name, step) }
	if folder != nil {
		if err := folder.Admits(problem); err != nil {
			return request.Locate(err)
		}
		settings.Checkpoint = checkpointTo(folder, line)
		defer func() {
			if folder.Previous() != "" {
				fmt.Fprintln(c.err, "vpinn: the earlier result is kept in", folder.Previous())
			}
		}()
	}

	result, solveErr := solve(ctx)
	line.clear()
	if result == nil {
		return request.Locate(solveErr)
	}
	result.Case = request.File.Name
	if result.Data != nil { // a fit has changed the constants
		problem = result.Data.Problem
	}
	if solveErr == nil && result.Verdict == vpinn.Failed {
		solveErr = verdictError(result.Advice)
	}
	var saveErr error
	if folder != nil { // before printing, because a closed pipe on stdout ends the process
		saveErr = folder.Write(problem, result, solveErr == nil)
	}
	return cmp.Or(errors.Join(saveErr, o.print(c, problem, result)), solveErr)
}

// checkpointTo returns a Settings.Checkpoint that only warns if it cannot write.
// A disk that is full for a while must not end a long solve.
func checkpointTo(folder *export.Folder, line *liveLine) func(*vpinn.Model) error {
	return func(m *vpinn.Model) error {
		if err := folder.Checkpoint(m); err != nil {
			line.clear()
			fmt.Fprintln(line.w, "vpinn: going on without this checkpoint:", err)
		}
		return nil
	}
}

func (o *output) print(c console, problem *vpinn.Problem, result *vpinn.Result) error {
	if *o.format == "json" {
		return table.WriteJSON(c.out, result.Record)
	}
	return summary(problem, result).WriteText(c.out)
}
