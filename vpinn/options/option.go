// Package options turns settings given as text into a [vpinn.Problem] and its
// [vpinn.Settings]. One table of options serves the flags of the command, the
// solver section of a problem file and the lists of a comparison.
//
// A setting is used as given or refused with the reason. Every refusal is a
// [*vpinn.InputError] or, for a line of a file, a [*problemfile.Error].
//
// Start at the table in this file. [Flags] are cut into [Values], [New] joins those with a file into
// a [Request], and [Request.Build] lays them over the defaults or a published protocol.
package options

import (
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// Option describes one setting.
type Option struct {
	Name string
	// Help is one line, with the name of the value in back quotes.
	Help string
	// read checks a value and returns its one standard spelling.
	read func(text string) (string, error)
}

// The order of the table is that of a comparison's columns, the last varying fastest.
var table = []Option{
	{"eps", "override the diffusion coefficient with `E`", readFormula},
	{"set", "override a named parameter: `NAME=VALUE`; may be repeated", readFormula},
	{"preset", "`paper`: the published protocol of a built-in case; other flags override it", oneOf("paper")},
	{"trial", trialHelp(), readTrial},
	{"degree", "polynomial degree `P` of every cell of elements (default: adaptive)", readCount},
	{"width", "`N` atoms (ridge, curved), atoms per layer (product) or neurons per layer", readCount},
	{"depth", "`N` hidden layers", readCount},
	{"scale", "starting width `D` of the atoms, or spread of the Fourier frequencies", readPositive},
	{"form", "`FORM` of the residual: weak (default) or strong", oneOf("weak", "strong")},
	{"tau", "SUPG parameter `TAU`: auto (default), none, learned or a number", readTau},
	{"loss", "`LOSS`: squares (default), limited, crosswind or limited-crosswind",
		oneOf("squares", "limited", "crosswind", "limited-crosswind")},
	{"t0", "the square `T0` of the residual at which the limited loss caps it (default 0.1)", readPositive},
	{"bc", "`MODE` of the Dirichlet data: auto (default), hard or penalty", oneOf("auto", "hard", "penalty")},
	{"penalty", "weight `W` of the boundary penalty; implies --bc penalty", readPositive},
	{"cells", "`N` cells per axis of a uniform mesh, or of each patch of a shape (default: graded and adaptive)", readCount},
	{"windows", "`N` equal windows of time for a trained space with one axis (default: chosen from the problem)", readCount},
	{"quad", "`N` Gauss points per cell and axis", readCount},
	{"tests", "`N` test functions per cell and axis", readCount},
	{"family", "`FAMILY` of the test functions: legendre (default) or chebyshev", oneOf("legendre", "chebyshev")},
	{"optimizer", "`METHOD`: lm (default), adam, lbfgs or adam+lbfgs", oneOf("lm", "adam", "lbfgs", "adam+lbfgs")},
	{"rate", "Adam's learning rate `R` (default 1e-3)", readPositive},
	{"tol", "estimated relative error `TOL` at which to stop (default 1e-6)", readPositive},
	{"iters", "at most `N` optimiser steps, over all stages; for elements, solves on ever finer meshes", readCount},
	{"max-time", "stop after `TIME`, such as 30, 30s or 2h (default: no limit)", readDuration},
	{"init", "start from the saved `MODEL`", readPath},
	{"threads", "`N` threads (default: all cores)", readCount},
	{"seed", "random seed `N` (default 0)", readSeed},
}

// All returns the options.
func All() []Option { return slices.Clone(table) }

// parameterPrefix starts the key of a value given with set.
const parameterPrefix = "set "

// position returns the index in the table of the option behind a key, or −1.
func position(key string) int {
	name, _, _ := strings.Cut(key, " ")
	return slices.IndexFunc(table, func(o Option) bool { return o.Name == name })
}

// compareKeys orders keys as the table does, and parameters by name.
func compareKeys(a, b string) int {
	if order := position(a) - position(b); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}

// Label returns the short name of a key of [Values]: "lambda" for "set lambda".
// A parameter that is named like an option keeps its prefix.
func Label(key string) string {
	if name := strings.TrimPrefix(key, parameterPrefix); position(name) < 0 {
		return name
	}
	return key
}

// ChangesProblem reports whether a key of [Values] is eps or a parameter.
func ChangesProblem(key string) bool { return key == "eps" || strings.HasPrefix(key, parameterPrefix) }

func lookup(name string) (Option, error) {
	var names []string
	for _, o := range table {
		if o.Name == name {
			return o, nil
		}
		names = append(names, o.Name)
	}
	return Option{}, spelling.Unknown("setting", name, names)
}
