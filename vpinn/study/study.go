// Package study runs one problem under lists of settings, and makes tables and
// plots of the outcomes. A study can be kept in a folder, resumed, and cut into
// shards that run at the same time. [Bench] measures the published benchmarks.
//
// Start at [New], which lays out the runs, and [Study.Run], which solves and measures them.
// The [Report] that it returns writes the tables and the plots. docs/comparing.md describes those.
package study

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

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

func (o Observer) step(label string, step vpinn.Step) {
	if o.Step != nil {
		o.Step(label, step)
	}
}

func (o Observer) done(label string, outcome Outcome, reused bool) {
	if o.Done != nil {
		o.Done(label, outcome, reused)
	}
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
	digests, err := readStartModels(requests)
	if err != nil {
		return nil, err
	}
	chooseTrial(requests)
	s := &Study{file: file}
	seen := map[string]bool{}
	for _, request := range requests {
		settings := request.InEffect()
		key := digest(fmt.Appendf(nil, "%s %q %s", digest(file.Fingerprint()), settings, digests[request.Init]))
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
	isSettled := func(r *options.Request) bool { return r.InEffect()["trial"] != "auto" || r.Init != nil }
	open := slices.DeleteFunc(slices.Clone(requests), isSettled)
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

// readStartModels sets the Init of each request that names a model, and returns a digest of each model.
// A file is read once, so that every run starts from the model that its key stands for.
func readStartModels(requests []*options.Request) (digests map[*vpinn.Model]string, err error) {
	digests = map[*vpinn.Model]string{}
	byPath := map[string]*vpinn.Model{}
	for _, request := range requests {
		path := request.Values["init"]
		if path != "" && byPath[path] == nil {
			model, err := vpinn.ReadModel(path)
			if err != nil {
				return nil, err
			}
			var content bytes.Buffer
			if err := model.Save(&content); err != nil {
				return nil, err
			}
			byPath[path] = model
			digests[model] = digest(content.Bytes())
		}
		request.Init = byPath[path]
	}
	return digests, nil
}

// digest returns a hash that is short enough for a file's name.
func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}
