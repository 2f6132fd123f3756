// Command peers times hpvpinn beside PyTorch, finite elements, FreeFEM, SciPy and OpenBLAS
// on the same work, and prints Markdown. Run it from the root of the checkout:
//
//	go run ./cmd/peers [--python PATH] [--repeat N] [--rows NAME,…]
//
// The peers' scripts and their conda environment are in testdata/peers. The rows
// "freefem" also need FreeFem++ with its plugins: on Debian, freefem++ and libfreefem++.
//
// Start at groups. Each builds runners, ours from a job and the peers' from requests to
// serve.py, runs them in turn with bench.interleave, and adds their rows to the table.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// scripts is the folder of the peers, from the root of the checkout.
const scripts = "testdata/peers"

// group is a named set of rows.
type group struct {
	name    string
	measure func(*bench) error
}

var groups = []group{
	{"gradient", (*bench).gradient},
	{"adam", (*bench).adamStep},
	{"task5", (*bench).outflow},
	{"task6", func(b *bench) error { return b.curvedLayer("task6") }},
	{"ellipse", func(b *bench) error { return b.curvedLayer("ellipse") }},
	{"mlp", (*bench).network},
	{"freefem", planeLayers.measure},
	{"bvp", lineLayers.measure},
	{"lines", unsteady.measure},
	{"dense", (*bench).dense},
	{"threads", (*bench).threads},
	{"size", (*bench).size},
	{"cells", (*bench).cells},
	{"millions", (*bench).millions},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run() error {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	python := pflag.String("python", "python3", "the Python of "+scripts+"/environment.yml")
	repeat := pflag.Int("repeat", 3, "rounds of each comparison")
	rows := pflag.StringSlice("rows", names, "the groups of rows to measure")
	child := pflag.Bool("job", false, "do the one job on stdin; the command calls itself with this")
	pflag.Parse()
	switch {
	case *child:
		return serveJob(os.Stdin, os.Stdout)
	case pflag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; separate rows by commas", pflag.Arg(0))
	case *repeat < 1:
		return errors.New("--repeat must be at least 1")
	}
	for _, name := range *rows {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown rows %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	if _, err := os.Stat(scripts); err != nil {
		return fmt.Errorf("run this from the root of the checkout: %w", err)
	}
	b := &bench{repeat: *repeat, python: &interpreter{path: *python}}
	defer b.python.stop()
	var failures error // one group that fails does not lose the others
	for _, g := range groups {
		if slices.Contains(*rows, g.name) {
			fmt.Fprintln(os.Stderr, "measuring", g.name)
			if err := g.measure(b); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", g.name, err))
			}
		}
	}
	return errors.Join(failures, b.write(os.Stdout))
}
