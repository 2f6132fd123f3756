package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

var solveCommand = command{
	name: "solve", operands: "CASE|FILE", least: 1, most: 1,
	summary: "solve a built-in case or a problem file",
	details: "Solve a built-in case or a problem file, or stdin for -, and say how wrong the answer can be.\n" +
		"The exit status is 3 if the verdict is failed. Ctrl-C keeps the result so far.",
	examples: []string{
		"vpinn solve outflow",
		"vpinn solve task3 --eps 1e-6 --out run",
		"vpinn solve task3 --eps 0.1 --trial ridge --form strong --format json",
		"vpinn solve bvp-5.6 --set lambda=100 --preset paper",
		"vpinn cases hemker | vpinn solve - --write model --out run",
	},
	declare: func(flags *pflag.FlagSet) action {
		given, output := settingFlags(flags), outputFlags(flags)
		return func(ctx context.Context, operands []string, c console) error {
			request, err := newRequest(operands[0], given, c)
			if err != nil {
				return err
			}
			problem, settings, err := request.Build()
			if err != nil {
				return err
			}
			solve := func(ctx context.Context) (*vpinn.Result, error) { return vpinn.Solve(ctx, problem, settings) }
			return output.run(ctx, request, problem, settings, c, solve)
		}
	},
}
