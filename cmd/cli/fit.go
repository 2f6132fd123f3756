package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

var fitCommand = command{
	name: "fit", operands: "CASE|FILE DATA.csv", least: 2, most: 2,
	summary: "find unknown constants of a problem from values of its solution",
	details: "Fit eps or constant parameters, from their values in the file, to the columns x, y, t, u\n" +
		"and an optional sigma of a CSV or .npy file. Either file may be - for stdin. It takes the\n" +
		"flags of solve, and reports standard errors, the misfit, and what the data cannot tell apart.",
	examples: []string{
		"vpinn fit problem.yaml data.csv --unknown eps,v",
		"vpinn fit hemker data.csv --unknown eps --eps 0.05 --out fitted",
		"vpinn fit problem.yaml data.csv --unknown k,v --positive k --trial mlp",
	},
	declare: func(flags *pflag.FlagSet) action {
		unknown := flags.StringSlice("unknown", nil, "`LIST` of the parameters to fit, and eps")
		positive := flags.StringSlice("positive", nil, "`LIST` of the unknowns to keep above zero, besides those that must be")
		given := settingFlags(flags)
		output := outputFlags(flags)
		return func(ctx context.Context, operands []string, c console) error {
			if operands[0] == "-" && operands[1] == "-" {
				return usageError("only one of the two files can be stdin")
			}
			if len(*unknown) == 0 {
				return usageError("--unknown is missing; name what to fit, as in --unknown eps,v")
			}
			request, err := newRequest(operands[0], given, c)
			if err != nil {
				return err
			}
			problem, settings, err := request.Build()
			if err != nil {
				return err
			}
			in, err := request.Inverse(trimmed(*unknown)...)
			if err != nil {
				return err
			}
			if err := keepPositive(in.Unknowns, trimmed(*positive)); err != nil {
				return err
			}
			if err := readData(in, problem, operands[1], c); err != nil {
				return err
			}
			fit := func(ctx context.Context) (*vpinn.Result, error) { return vpinn.Fit(ctx, in, settings) }
			return output.run(ctx, request, problem, settings, c, fit)
		}
	},
}

// keepPositive marks the unknowns that --positive names.
func keepPositive(unknowns []vpinn.Unknown, names []string) error {
	for _, name := range names {
		k := slices.IndexFunc(unknowns, func(u vpinn.Unknown) bool { return u.Name == name })
		if k < 0 {
			return usageError(fmt.Sprintf("--positive: %q is not among the unknowns", name))
		}
		unknowns[k].Positive = true
	}
	return nil
}

func trimmed(list []string) (items []string) {
	for _, item := range list {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// readData gives an inverse problem the data of a file.
func readData(in *vpinn.Inverse, problem *vpinn.Problem, path string, c console) error {
	name, source, err := openInput(path, "data", c)
	if err != nil {
		return err
	}
	defer source.Close()
	space, err := problem.Atlas()
	if err != nil {
		return err
	}
	layout := layoutIn(space, problem.Time)
	layout.HasValues = true
	reader := points.NewReader(name, source, layout)
	columns, err := reader.Read(vpinn.MaxData)
	if err == io.EOF {
		return usageError(name + ": there is no row of data under the header")
	} else if err != nil {
		return err
	}
	if _, err := reader.Read(1); err == nil {
		return usageError(fmt.Sprintf("%s: there are more than %d values, the limit; fit to a sample of them", name, vpinn.MaxData))
	} else if err != io.EOF {
		return err
	}
	axes := len(space.Bounds)
	if problem.Time != (mesh.Interval{}) {
		axes++
	}
	in.At = mesh.Scatter(columns[:axes]...)
	in.U = columns[axes]
	if len(columns) > axes+1 {
		in.Sigma = columns[axes+1]
	}
	return nil
}
