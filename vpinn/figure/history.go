package figure

import (
	"fmt"
	"math"
)

// fewSteps is the most steps that get a marker each. More would hide the line.
const fewSteps = 40

// historyPage shows the loss and the estimate against the iteration.
func (r *run) historyPage() page {
	if r.History[0].Time != nil {
		return r.historyInTimePage()
	}
	loss := Series{Label: "loss", Line: true, Markers: len(r.History) <= fewSteps}
	estimate := Series{Label: "estimated relative error", Line: true}
	for _, step := range r.History {
		loss.add(float64(step.Iteration), step.Loss)
		if step.Estimate > 0 {
			estimate.add(float64(step.Iteration), step.Estimate)
		}
	}
	chart := Chart{Title: r.title("convergence"), XLabel: "iteration", YLabel: "loss", LogY: true, Series: []Series{loss}}
	if len(estimate.X) > 0 {
		estimate.Markers = len(estimate.X) <= fewSteps
		chart.YLabel = "loss, estimate"
		chart.Series = append(chart.Series, estimate)
	}
	return chart.page()
}

// historyInTimePage shows the estimate against the time reached, with a line for each pass through the time.
func (r *run) historyInTimePage() page {
	var passes []Series
	reached := math.Inf(1)
	for _, step := range r.History {
		if step.Time == nil {
			continue
		}
		if *step.Time <= reached {
			passes = append(passes, Series{Label: fmt.Sprint("pass ", len(passes)+1), Line: true, Markers: len(r.History) <= fewSteps})
		}
		reached = *step.Time
		passes[len(passes)-1].add(reached, step.Estimate)
	}
	for i := range passes {
		if s := &passes[i]; len(s.X) == 1 { // the estimate of a lone window holds from the start
			s.X, s.Y = []float64{r.Time.Min, s.X[0]}, []float64{s.Y[0], s.Y[0]}
		}
	}
	if len(passes) == 1 {
		passes[0].Label = ""
	}
	const yLabel = "estimated relative error up to t"
	return Chart{Title: r.title("estimate in time"), XLabel: "t", YLabel: yLabel, LogY: true, Series: passes}.page()
}
