package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/paths"
	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// A study's folder holds its plan and a file per run, named by the run's key.
// Shards need no lock: they write the same plan and different runs, atomically.
const (
	planFile   = "study.json"
	runsFolder = "runs"
)

// plan describes the latest study that was started in a folder.
type plan struct {
	Case       string    `json:"case"`
	Problem    string    `json:"problem"` // a hash of the problem's text
	Cut        []float64 `json:"cut,omitempty"`
	Shards     int       `json:"shards,omitzero"`
	Quantities []string  `json:"quantities,omitempty"`
	View       View      `json:"view"`
	Runs       []entry   `json:"runs"`
}

// savedRun is the file of a run. Its record has the keys of result.json, which are documented and so do not change.
type savedRun struct {
	Outcome
	Problem string    `json:"problem"`
	Cut     []float64 `json:"cut,omitempty"`
	Curves  curves    `json:"curves,omitzero"`
}

// settings returns those of each run.
func (p *plan) settings() (all []options.Values) {
	for _, e := range p.Runs {
		all = append(all, e.Settings)
	}
	return all
}

// create prepares the folder, and writes the plan to it.
func (p *plan) create(dir string) error {
	for _, folder := range []string{dir, paths.Join(dir, runsFolder)} {
		if err := atomicfile.CheckDir(folder); err != nil {
			return err
		}
	}
	return saveJSON(paths.Join(dir, planFile), p)
}

func runPath(dir, key string) string { return paths.Join(dir, filepath.Join(runsFolder, key+".json")) }

func (p *plan) save(dir, key string, outcome Outcome) error {
	return saveJSON(runPath(dir, key), savedRun{outcome, p.Problem, p.Cut, outcome.curves})
}

// load reports false unless the folder has a whole run of the plan's problem and cut under the key.
func (p *plan) load(dir, key string) (Outcome, bool) {
	var saved savedRun
	if err := loadJSON(runPath(dir, key), &saved); err != nil {
		return Outcome{}, false
	}
	if saved.Problem != p.Problem || !slices.Equal(saved.Cut, p.Cut) || !saved.Curves.Profile.isWhole() {
		return Outcome{}, false
	}
	saved.curves = saved.Curves
	if saved.Record != nil {
		saved.Case = p.Case // the same text may have come under another name
	}
	return saved.Outcome, true
}

func saveJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return table.WriteJSON(w, value) })
}

func loadJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// Gaps says how the runs in a folder differ from the latest study started there.
type Gaps struct {
	// Missing of the study's Planned runs have not ended. They belong to Shards, if it has any.
	Missing, Planned int
	Shards           []Shard
	// LeftOut counts saved runs that are of another problem or cut, superseded or unreadable.
	LeftOut int
}

// Open gathers the finished runs in a folder: those of its latest study, then
// any others of the same problem.
func Open(dir string) (*Report, Gaps, error) {
	p, err := loadPlan(dir)
	if err != nil {
		return nil, Gaps{}, err
	}
	report := &Report{Case: p.Case, View: p.View, quantities: p.Quantities}
	gaps := Gaps{Planned: len(p.Runs)}
	for i, e := range p.Runs {
		if outcome, ok := p.load(dir, e.Key); ok {
			report.Outcomes = append(report.Outcomes, outcome)
			continue
		}
		gaps.Missing++
		if p.Shards > 0 {
			gaps.Shards = append(gaps.Shards, Shard{shardOf(i, p.Shards), p.Shards})
		}
	}
	slices.SortFunc(gaps.Shards, func(a, b Shard) int { return a.Index - b.Index })
	gaps.Shards = slices.Compact(gaps.Shards)

	var others []Outcome
	others, gaps.LeftOut = p.unplannedRuns(dir)
	report.Outcomes = append(report.Outcomes, others...)
	all := p.settings()
	for _, o := range others {
		all = append(all, o.Settings)
	}
	report.varying = varying(all)
	return report, gaps, nil
}

func loadPlan(dir string) (*plan, error) {
	var p plan
	switch err := loadJSON(paths.Join(dir, planFile), &p); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &vpinn.InputError{Key: dir, Cause: "no study here; give the folder that compare --out wrote"}
	case err != nil:
		cause := fmt.Sprintf("cannot read %s: %v; repeat the compare command, which writes it afresh", planFile, err)
		return nil, &vpinn.InputError{Key: dir, Cause: cause}
	}
	return &p, nil
}

// unplannedRuns returns the runs of the plan's problem that earlier studies left in the folder, and counts the other files.
// Of two runs with the same settings, which started from different models, only one is kept: the planned one if there is one.
func (p *plan) unplannedRuns(dir string) (outcomes []Outcome, leftOut int) {
	planned, shown := map[string]bool{}, map[string]bool{}
	for _, e := range p.Runs {
		planned[e.Key] = true
		shown[fmt.Sprintf("%q", e.Settings)] = true
	}
	files, _ := os.ReadDir(paths.Join(dir, runsFolder)) // without the folder, there are none
	for _, file := range files {
		key, isRun := strings.CutSuffix(file.Name(), ".json")
		if !isRun || planned[key] {
			continue
		}
		outcome, ok := p.load(dir, key)
		settings := fmt.Sprintf("%q", outcome.Settings)
		if !ok || shown[settings] {
			leftOut++
			continue
		}
		shown[settings] = true
		outcomes = append(outcomes, outcome)
	}
	return outcomes, leftOut
}

// Save writes the table in each format, and the plots.
func (r *Report) Save(dir string) error {
	if err := r.View.check(r.quantities); err != nil {
		return err
	}
	for _, format := range formats {
		write := func(w io.Writer) error { return r.Write(w, format.name) }
		if err := atomicfile.Write(paths.Join(dir, "table"+format.extension), write); err != nil {
			return err
		}
	}
	return r.savePlots(dir)
}
