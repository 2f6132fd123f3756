package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Run solves the runs of the shard, one after another so that their times
// compare. A run that fails or is refused does not end the rest.
//
// With an error Run may still return the report of the runs that had ended. The
// run that ctx cuts short is not among them. If no run gives a result, the
// error is that of the first.
func (s *Study) Run(ctx context.Context) (*Report, error) {
	p := s.plan()
	if err := cmp.Or(s.View.check(p.Quantities), s.Shard.check(), checkCut(s.Cut, s.problem)); err != nil {
		return nil, err
	}
	if s.Dir != "" {
		if err := p.create(s.Dir); err != nil {
			return nil, err
		}
	}
	report := &Report{Case: p.Case, View: s.View, quantities: p.Quantities, varying: varying(p.settings())}
	m := s.measurer()
	share := s.Shard.positions(len(s.runs))
	var firstRefusal error
	for n, i := range share {
		e := p.Runs[i]
		name := strings.TrimSpace(fmt.Sprintf("%d/%d %s", n+1, len(share), label(e.Settings, report.varying)))
		if outcome, found := s.finished(p, e.Key); found {
			report.Outcomes = append(report.Outcomes, outcome)
			s.Observer.done(name, outcome, true)
			continue
		}
		outcome, refusal := m.solve(ctx, name, s.runs[i].request)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		firstRefusal = cmp.Or(firstRefusal, refusal)
		report.Outcomes = append(report.Outcomes, outcome)
		if s.Dir != "" {
			if err := p.save(s.Dir, e.Key, outcome); err != nil {
				return report, err
			}
		}
		s.Observer.done(name, outcome, false)
	}
	if slices.ContainsFunc(report.Outcomes, func(o Outcome) bool { return o.Record != nil }) {
		return report, nil
	}
	return report, firstRefusal
}

// plan describes the study for its folder. It has an entry for each of the runs, in their order.
func (s *Study) plan() *plan {
	p := &plan{Case: s.file.Name, Problem: digest(s.file.Fingerprint()), Cut: s.Cut, Shards: s.Shard.Count, View: s.View}
	for _, q := range s.problem.Report {
		p.Quantities = append(p.Quantities, q.Name)
	}
	for _, r := range s.runs {
		e := r.entry
		if s.Cut != nil {
			e.Key = digest(fmt.Append(nil, e.Key, s.Cut))
		}
		p.Runs = append(p.Runs, e)
	}
	return p
}

// measurer returns one that measures all that will be read of the runs.
func (s *Study) measurer() *measurer {
	m := &measurer{observer: s.Observer, tol: 1, cut: s.Cut, keepsCurves: s.Dir != ""}
	for _, r := range s.runs {
		tol, _ := strconv.ParseFloat(r.Settings["tol"], 64)
		m.tol = min(m.tol, cmp.Or(tol, vpinn.DefaultTol))
	}
	if s.TableOnly && s.Dir == "" {
		m.skipsCut = !s.View.asksFor(func(c column) bool { return c.needsCut })
		m.skipsErrors = s.View.Columns != nil && !s.View.asksFor(func(c column) bool { return c.needsTruth })
	}
	return m
}

// finished returns the outcome of a run if the folder has it. One that was refused does not count, since it may run here.
func (s *Study) finished(p *plan, key string) (outcome Outcome, found bool) {
	if s.Dir == "" {
		return Outcome{}, false
	}
	outcome, found = p.load(s.Dir, key)
	return outcome, found && outcome.Record != nil
}
