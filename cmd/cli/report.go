package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

var reportCommand = command{
	name: "report", operands: "DIR", least: 1, most: 1,
	summary: "make the table and plots from the finished runs in a folder",
	details: "Make the table and the plots from the finished runs that compare --out left in a\n" +
		"folder, and name the shards that are missing. Nothing is solved.\n\nColumns:\n" + columnList(),
	examples: []string{
		"vpinn report sweep",
		"vpinn report sweep --format markdown --columns params,rel_l2,rel_h1 --image-format pdf",
	},
	declare: func(flags *pflag.FlagSet) action {
		view, format := declareViewFlags(flags), formatFlag(flags)
		return func(_ context.Context, operands []string, c console) error {
			dir := operands[0]
			report, gaps, err := study.Open(dir)
			if err != nil {
				return err
			}
			if len(report.Outcomes) == 0 {
				return usageError(dir + ": " + describeMissing(gaps))
			}
			view.applyTo(&report.View)
			err = cmp.Or(report.Save(dir), report.Write(c.out, *format))
			if gaps.Missing > 0 {
				fmt.Fprintln(c.err, "vpinn:", describeMissing(gaps))
			}
			if gaps.LeftOut > 0 {
				const text = "vpinn: saved runs left out because they are of another problem, superseded or unreadable:"
				fmt.Fprintln(c.err, text, gaps.LeftOut)
			}
			return err
		}
	},
}

func describeMissing(gaps study.Gaps) string {
	text := fmt.Sprintf("missing %d of %d runs", gaps.Missing, gaps.Planned)
	if len(gaps.Shards) == 0 {
		return text + "; repeat the compare command to finish"
	}
	var names []string
	for _, shard := range gaps.Shards {
		names = append(names, shard.String())
	}
	return text + "; missing or unfinished shards: " + strings.Join(names, ", ")
}
