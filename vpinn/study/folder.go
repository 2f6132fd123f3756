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

type savedRun struct {
	Outcome
	Problem string    `json:"problem"`
	Cut     []float64 `json:"cut,omitempty"`
	Curves  curves    `json:"curves,omitzero"`
}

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
	if err := loadJSON(runPath(dir, key), &saved); err != nil || saved.Problem != p.Problem || !slices.Equal(saved.Cut, p.Cut) || !saved.Curves.Profile.isWhole() {
		return Outcome{}, false
	}
	if saved.curves = saved.Curves; saved.Record != nil {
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
	var p plan
	if err := loadJSON(paths.Join(dir, planFile), &p); errors.Is(err, fs.ErrNotExist) {
		return nil, Gaps{}, &vpinn.InputError{Key: dir, Cause: "no study here; give the folder that compare --out wrote"}
	} else if err != nil {
		return nil, Gaps{}, &vpinn.InputError{Key: dir, Cause: fmt.Sprintf("cannot read %s: %v; repeat the compare command, which writes it afresh", planFile, err)}
	}
	report, gaps := &Report{Case: p.Case, View: p.View, quantities: p.Quantities}, Gaps{Planned: len(p.Runs)}
	var all []options.Values
	planned, shown := map[string]bool{}, map[string]bool{}
	for i, e := range p.Runs {
		all, planned[e.Key], shown[fmt.Sprintf("%q", e.Settings)] = append(all, e.Settings), true, true
		if outcome, ok := p.load(dir, e.Key); ok {
			report.Outcomes = append(report.Outcomes, outcome)
			continue
		}
		if gaps.Missing++; p.Shards > 0 {
			gaps.Shards = append(gaps.Shards, Shard{shardOf(i, p.Shards), p.Shards})
		}
	}
	slices.SortFunc(gaps.Shards, func(a, b Shard) int { return a.Index - b.Index })
	gaps.Shards = slices.Compact(gaps.Shards)

	files, _ := os.ReadDir(paths.Join(dir, runsFolder)) // without the folder, every run is missing
	for _, file := range files {
		key, isRun := strings.CutSuffix(file.Name(), ".json")
		if !isRun || planned[key] {
			continue
		}
		outcome, ok := p.load(dir, key)
		if settings := fmt.Sprintf("%q", outcome.Settings); ok && !shown[settings] {
			report.Outcomes, all, shown[settings] = append(report.Outcomes, outcome), append(all, outcome.Settings), true
		} else {
			gaps.LeftOut++
		}
	}
	report.varying = varying(all)
	return report, gaps, nil
}

// Save writes the table in each format, and the plots.
func (r *Report) Save(dir string) error {
	if err := r.View.check(r.quantities); err != nil {
		return err
	}
	for _, format := range formats {
		err := atomicfile.Write(paths.Join(dir, "table"+format.extension), func(w io.Writer) error { return r.Write(w, format.name) })
		if err != nil {
			return err
		}
	}
	return r.savePlots(dir)
}
