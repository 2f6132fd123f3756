package optim

// StallRule says when LM gives up. With Lₖ the loss after step k, it has stalled if
//
//	Lₖ > (1 − Decrease)·Lₖ₋ₛ, where s = Steps,
//
// or if none of Tries dampings in a row gives a step that lowers the loss.
// A rule whose Steps is not positive stands for {Steps: 15, Decrease: 0.01, Tries: 25}.
type StallRule struct {
	Steps    int
	Decrease float64
	Tries    int
}

func (r StallRule) orDefault() StallRule {
	if r.Steps <= 0 {
		return StallRule{Steps: 15, Decrease: 0.01, Tries: 25}
	}
	return r
}

// stallDetector applies the formula of a StallRule to the losses of successive steps.
type stallDetector struct {
	decrease float64
	recent   []float64 // a ring of the latest losses
	count    int
}

func newStallDetector(rule StallRule) *stallDetector {
	return &stallDetector{decrease: rule.Decrease, recent: make([]float64, rule.Steps)}
}

// observe takes the next loss, and reports whether the minimisation has stalled.
func (d *stallDetector) observe(loss float64) bool {
	oldest := d.count % len(d.recent)
	stalled := d.count >= len(d.recent) && loss > (1-d.decrease)*d.recent[oldest]
	d.recent[oldest] = loss
	d.count++
	return stalled
}
