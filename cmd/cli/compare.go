package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

var compareCommand = command{
	name: "compare", operands: "CASE|FILE", least: 1, most: 1,
	summary: "solve one problem under lists of settings, and tabulate the runs",
	details: "Solve one problem with every combination of the settings, each a list with commas\n" +
		"(seeds also as 0-5). The runs share one frozen mesh. With --out, each run is saved\n" +
		"as it ends, and a repeated command does only what is missing.\n\nColumns:\n" + columnList() + ",\n  and NAME and NAME_estimate for each quantity of the file's report",
	examples: []string{
		"vpinn compare outflow --trial mlp:icauchy,mlp:cauchy,mlp:tanh --form weak --tau 5e-4",
		"vpinn compare task3 --trial ridge --form strong,weak --eps 0.1,0.01 --seed 0-2 --out sweep",
		"vpinn compare bvp-5.6 --bc hard --set lambda=1,10,100 --columns ratio,inv_gamma2",
		"vpinn compare task6 --trial mlp --width 8,12,16 --shard 1/3 --out widths",
	},
	declare: func(flags *pflag.FlagSet) action {
		given := settingFlags(flags)
		out := textFlag(flags, "out", "keep the runs, the table and the plots in `DIR`")
		shard := textFlag(flags, "shard", "do only share `I/N` of the runs, with I from 1; report merges the shares")
		cut := textFlag(flags, "cut", "the line `X0,Y0,X1,Y1` of layer_width, rel_line and the picture cut (default: across a layer)")
		applyView, format := viewFlags(flags), formatFlag(flags)
		return func(ctx context.Context, operands []string, c console) error {
			if err := needsOut(flags, "image-format"); err != nil {
				return err
			}
			file, err := openProblem(operands[0], c)
			if err != nil {
				return err
			}
			s, err := study.New(file, given)
			if err != nil {
				return err
			}
			if *shard != "" {
				if s.Shard, err = study.ParseShard(*shard); err != nil {
					return err
				}
			}
			if *cut != "" {
				if s.Cut, err = study.ParseCut(*cut); err != nil {
					return err
				}
			}
			s.Dir, s.TableOnly = *out, *format != "json" // which has every figure
			applyView(&s.View)
			return compare(ctx, s, *format, c)
		}
	},
}

func compare(ctx context.Context, s *study.Study, format string, c console) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	line := newLiveLine(c.err)
	s.Observer = line.observer()
	report, err := s.Run(ctx)
	line.clear()
	if report == nil || err != nil && len(report.Outcomes) == 0 {
		return err
	}
	var saveErr error
	if s.Dir != "" && s.Shard.Count <= 1 { // one shard's table is not the folder's
		saveErr = report.Save(s.Dir)
	}
	return cmp.Or(saveErr, report.Write(c.out, format), err)
}

func formatFlag(flags *pflag.FlagSet) *string {
	return textFlag(flags, "format", "`FORMAT` of the table on stdout", study.Formats()...)
}

// viewFlags returns a function that lays the flags that were given over a view.
func viewFlags(flags *pflag.FlagSet) func(*study.View) {
	columns := textFlag(flags, "columns", "`LIST` of the columns to show and to plot, after the settings that vary")
	imageFormat := imageFormatFlag(flags)
	return func(view *study.View) {
		if *columns != "" {
			view.Columns = strings.Split(strings.ReplaceAll(*columns, " ", ""), ",")
		}
		if flags.Changed("image-format") {
			view.ImageFormat = *imageFormat
		}
	}
}

func columnList() string {
	var lines []string
	for names := range slices.Chunk(study.Columns(), 8) {
		lines = append(lines, "  "+strings.Join(names, ", "))
	}
	return strings.Join(lines, ",\n")
}
