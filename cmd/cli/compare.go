package cli

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

var compareCommand = command{
	name: "compare", operands: "CASE|FILE", least: 1, most: 1,
	summary: "solve one problem under lists of settings, and tabulate the runs",
	details: "Solve one problem with every combination of the settings, each a list with commas\n" +
		"(seeds also as 0-5). The runs share one frozen mesh. With --out, each run is saved\n" +
		"as it ends, and a repeated command does only what is missing.\n\nColumns:\n" + columnList() +
		",\n  and NAME and NAME_estimate for each quantity of the file's report",
	examples: []string{
		"vpinn compare outflow --trial mlp:icauchy,mlp:cauchy,mlp:tanh --form weak --tau 5e-4",
		"vpinn compare task3 --trial ridge --form strong,weak --eps 0.1,0.01 --seed 0-2 --out sweep",
		"vpinn compare bvp-5.6 --bc hard --set lambda=1,10,100 --columns ratio,inv_gamma2",
		"vpinn compare task6 --trial mlp --width 8,12,16 --shard 1/3 --out widths",
	},
	declare: func(flags *pflag.FlagSet) action {
		f := &compareFlags{
			all:      flags,
			settings: settingFlags(flags),
			out:      textFlag(flags, "out", "keep the runs, the table and the plots in `DIR`"),
			shard:    textFlag(flags, "shard", "do only share `I/N` of the runs, with I from 1; report merges the shares"),
			cut:      textFlag(flags, "cut", cutHelp),
			view:     declareViewFlags(flags),
			format:   formatFlag(flags),
		}
		return func(ctx context.Context, operands []string, c console) error {
			s, err := f.study(operands[0], c)
			if err != nil {
				return err
			}
			return compare(ctx, s, *f.format, c)
		}
	},
}

const cutHelp = "the line `X0,Y0,X1,Y1` of layer_width, rel_line and the picture cut (default: across a layer)"

type compareFlags struct {
	all                     *pflag.FlagSet
	settings                options.Flags
	out, shard, cut, format *string
	view                    viewFlags
}

// study returns the study that the flags make of a problem.
func (f *compareFlags) study(caseOrPath string, c console) (*study.Study, error) {
	if err := needsOut(f.all, "image-format"); err != nil {
		return nil, err
	}
	file, err := openProblem(caseOrPath, c)
	if err != nil {
		return nil, err
	}
	s, err := study.New(file, f.settings)
	if err != nil {
		return nil, err
	}
	if *f.shard != "" {
		if s.Shard, err = study.ParseShard(*f.shard); err != nil {
			return nil, err
		}
	}
	if *f.cut != "" {
		if s.Cut, err = study.ParseCut(*f.cut); err != nil {
			return nil, err
		}
	}
	s.Dir = *f.out
	s.TableOnly = *f.format != "json" // JSON has every figure of a run
	if name := nameAsTyped(caseOrPath); name != file.Name {
		s.View.Title = name
	}
	f.view.applyTo(&s.View)
	return s, nil
}

// compare runs a study, and writes the runs that ended even if the study did not.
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
