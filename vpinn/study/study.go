// Package study runs one problem under lists of settings, and makes tables and
// plots of the outcomes. A study can be kept in a folder, resumed, and cut into
// shards that run at the same time. [Bench] measures the published benchmarks.
package study

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// Study is the runs that lists of settings make of one problem.
type Study struct {
	// View says how the outcomes are shown.
	View View
	// Dir, if not empty, is the folder in which each run is saved as it ends.
	// Runs that it holds already are not repeated.
	Dir string
	// Cut, if not nil, holds the ends of the line of layer_width and rel_line, as [ParseCut] gives them.
	Cut []float64
	// TableOnly says that nothing but the columns of the View will be read. Unless there is
	// a Dir, a reference is then solved only if one of them needs it.
	TableOnly bool
	// Shard, if not zero, limits Run to a share of the runs.
	Shard Shard
	// Observer hears of the progress.
	Observer Observer

	file    *problemfile.File
	problem *vpinn.Problem // of the first run that can start
	runs    []run
}

// Observer holds functions that are called, if not nil, as the solves go on.
type Observer struct {
	Step func(label string, step vpinn.Step)
	// Done is told whether the outcome was found in the folder.
	Done func(label string, outcome Outcome, reused bool)
}

// run is one solve of a study.
type run struct {
	entry
	request *options.Request
}

// entry identifies a run. Key is a hash of all that its outcome depends on.
type entry struct {
	Key      string         `json:"key"`
	Settings options.Values `json:"settings"`
}

// Outcome is the record of a run or, if it was refused or broke off, the reason.
type Outcome struct {
	*vpinn.Record
	Settings options.Values `json:"settings"`
	Error    string         `json:"error,omitempty"`
	// LayerWidth and RelLine are measured on the study's cut.
	LayerWidth *float64 `json:"layer_width,omitempty"`
	RelLine    *float64 `json:"rel_line,omitempty"`

	curves curves
}

// curves is what a run keeps for the pictures.
type curves struct {
	History []historyPoint `json:"history,omitempty"`
	Profile *profile       `json:"profile,omitempty"`
}

// New lays out every combination of the lists. A setting is left out of the runs
// to which it does not apply, and runs that are then equal count once. New
// refuses a value that applies to no run, and a study of which no run can start.
func New(file *problemfile.File, lists options.Flags) (*Study, error) {
	requests, err := expand(file, lists)
	if err != nil {
		return nil, err
	}
	s := &Study{file: file}
	seen, models := map[string]bool{}, map[string]startModel{}
	for _, request := range requests {
		path := request.Values["init"]
		if _, loaded := models[path]; path != "" && !loaded {
			if models[path], err = readStartModel(path); err != nil {
				return nil, err
			}
		}
		request.Init = models[path].model
	}
	chooseTrial(requests)
	for _, request := range requests {
		settings := request.InEffect()
		key := digest(fmt.Appendf(nil, "%s %q %s", digest(file.Fingerprint()), settings, models[request.Values["init"]].digest))
		if !seen[key] {
			seen[key] = true
			s.runs = append(s.runs, run{entry{key, settings}, request})
		}
	}
	var refusal error
	for _, r := range s.runs {
		problem, _, err := r.request.Build()
		if err == nil {
			s.problem = problem
			return s, nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, refusal
}

// expand returns a request for each combination, without the values that it would not use.
func expand(file *problemfile.File, lists options.Flags) ([]*options.Request, error) {
	combinations, err := lists.Combinations()
	if err != nil {
		return nil, err
	}
	type value struct{ key, text string }
	type refusal struct {
		value
		reason error
	}
	var requests []*options.Request
	var refusals []refusal
	used := map[value]bool{}
	for _, flags := range combinations {
		request, err := options.New(file, flags)
		if err != nil {
			return nil, err
		}
		request.Frozen = true
		for _, key := range request.Values.Keys() {
			v := value{key, request.Values[key]}
			if reason := request.Unused(key); reason != nil {
				refusals = append(refusals, refusal{v, reason})
				delete(request.Values, key)
			} else {
				used[v] = true
			}
		}
		requests = append(requests, request)
	}
	for _, r := range refusals {
		if !used[r.value] {
			return nil, r.reason
		}
	}
	return requests, nil
}

// chooseTrial gives one trial space to all the runs that leave it open, if any of them
// needs a trained one. Otherwise they all get elements as it is.
func chooseTrial(requests []*options.Request) {
	open := slices.DeleteFunc(slices.Clone(requests), func(r *options.Request) bool { return r.InEffect()["trial"] != "auto" || r.Init != nil })
	for _, request := range open {
		if !request.NeedsTraining() {
			continue
		}
		problem, settings, err := request.Build()
		if err != nil {
			continue // the run will say why
		}
		if design, err := settings.TrialFor(problem); err == nil {
			for _, r := range open {
				r.Values["trial"] = design.String()
			}
			return
		}
	}
}

// startModel is read once, so that every run starts from the model that its key names.
type startModel struct {
	model  *vpinn.Model
	digest string
}

func readStartModel(path string) (startModel, error) {
	model, err := vpinn.ReadModel(path)
	if err != nil {
		return startModel{}, err
	}
	var content bytes.Buffer
	err = model.Save(&content)
	return startModel{model, digest(content.Bytes())}, err
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

// Run solves the runs of the shard, one after another so that their times
// compare. A run that fails or is refused does not end the rest.
//
// With an error Run may still return the report of the runs that had ended. The
// run that ctx cuts short is not among them. If no run gives a result, the
// error is that of the first.
func (s *Study) Run(ctx context.Context) (*Report, error) {
	var quantities []string
	for _, q := range s.problem.Report {
		quantities = append(quantities, q.Name)
	}
	if err := cmp.Or(s.View.check(quantities), s.Shard.check(), checkCut(s.Cut, s.problem)); err != nil {
		return nil, err
	}
	p := plan{Case: s.file.Name, Problem: digest(s.file.Fingerprint()), Cut: s.Cut, Quantities: quantities, Shards: s.Shard.Count, View: s.View}
	var all []options.Values
	var share []run
	m := &measurer{Observer: s.Observer, tol: 1, cut: s.Cut, keepsPlot: s.Dir != ""}
	if s.TableOnly && s.Dir == "" {
		m.skipsCut = !s.View.names(func(c column) bool { return c.needsCut })
		m.skipsErrors = s.View.Columns != nil && !s.View.names(func(c column) bool { return c.needsTruth })
	}
	for i, r := range s.runs {
		tol, _ := strconv.ParseFloat(r.Settings["tol"], 64)
		if m.tol = min(m.tol, cmp.Or(tol, vpinn.DefaultTol)); s.Cut != nil {
			r.Key = digest(fmt.Append(nil, r.Key, s.Cut))
		}
		p.Runs, all = append(p.Runs, r.entry), append(all, r.Settings)
		if s.Shard.Count == 0 || shardOf(i, s.Shard.Count) == s.Shard.Index {
			share = append(share, r)
		}
	}
	if s.Dir != "" {
		if err := p.create(s.Dir); err != nil {
			return nil, err
		}
	}
	report := &Report{Case: p.Case, View: s.View, quantities: quantities, varying: varying(all)}
	var firstErr error
	for i, r := range share {
		name := strings.TrimSpace(fmt.Sprintf("%d/%d %s", i+1, len(share), label(r.Settings, report.varying)))
		outcome, reused := Outcome{}, false
		if s.Dir != "" {
			outcome, reused = p.load(s.Dir, r.Key)
			reused = reused && outcome.Record != nil // what was refused may run on this machine
		}
		var saveErr error
		if !reused {
			var err error
			if outcome, err = m.solve(ctx, name, r.request); ctx.Err() != nil {
				return report, ctx.Err()
			}
			if firstErr = cmp.Or(firstErr, err); s.Dir != "" {
				saveErr = p.save(s.Dir, r.Key, outcome)
			}
		}
		report.Outcomes = append(report.Outcomes, outcome)
		if saveErr != nil {
			return report, saveErr
		}
		s.Observer.done(name, outcome, reused)
	}
	if slices.ContainsFunc(report.Outcomes, func(o Outcome) bool { return o.Record != nil }) {
		return report, nil
	}
	return report, firstErr
}

func (o Observer) done(label string, outcome Outcome, reused bool) {
	if o.Done != nil {
		o.Done(label, outcome, reused)
	}
}
