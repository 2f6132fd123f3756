package study

import (
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// historyPoint is the state of a run after a step.
type historyPoint struct {
	Step    int     `json:"step"`
	Seconds float64 `json:"seconds"`
	Loss    float64 `json:"loss"`
	RelL2   float64 `json:"rel_l2"`
}

// states keeps the models of a solve at ever longer intervals. They are measured after it, so that its time is its own.
type states struct {
	latest vpinn.Step
	steps  []vpinn.Step
	models []*vpinn.Model
}

// keep is a Settings.Checkpoint.
func (s *states) keep(m *vpinn.Model) error {
	const spacing = 1.15 // from one kept step to the next: 16 to a decade of a logarithmic axis
	if n := len(s.steps); n == 0 || float64(s.latest.Iteration) >= spacing*float64(s.steps[n-1].Iteration) {
		s.steps = append(s.steps, s.latest)
		s.models = append(s.models, m)
	}
	return nil
}

// history returns the true error of each kept state, and of the result.
func (s *states) history(res *vpinn.Result) (points []historyPoint) {
	if res.RelL2Of == nil || len(s.steps) == 0 {
		return nil
	}
	for i, step := range s.steps {
		if step.Iteration < res.Iterations {
			points = append(points, historyPoint{step.Iteration, step.Seconds, step.Loss, res.RelL2Of(s.models[i])})
		}
	}
	return append(points, historyPoint{res.Iterations, res.Seconds, res.Loss, res.Errors.RelL2})
}
