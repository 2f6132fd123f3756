package vpinn

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// startTau builds the network of a learned τ, if it has one of its own. It starts
// from the saved parameters if they fit.
func (r *run) startTau(site trial.Site, saved []float64) (network trial.Space, theta []float64, err error) {
	learned, ok := r.settings.learnedTau()
	if !ok || learned.Shared {
		return nil, nil, nil
	}
	site.Rand = r.random(forTau)
	if network, theta, err = learned.Model(site); len(saved) == len(theta) {
		theta = saved
	}
	return network, theta, err
}

// tauAt returns the learned τ at the points.
func (st *state) tauAt(learned supg.Learned, eq *equation.Equation, at mesh.Points) []float64 {
	m, cells, output := st.model, st.mesh.Cells, make([]float64, at.Len())
	if learned.Shared {
		evaluator := m.Space.NewEvaluator()
		evaluator.Load(m.Theta)
		for i := 0; i < at.Len(); i += trial.BatchSize {
			j := min(i+trial.BatchSize, at.Len())
			evaluator.Eval(&trial.Jet{U: make([]float64, j-i), Aux: output[i:j]}, at.Slice(i, j))
		}
	} else {
		output = trial.Member{Space: st.tauModel, Theta: m.TauTheta}.Eval(at, trial.Values).U
	}
	local := supg.Local{Eps: eq.Eps, B: make([]float64, eq.Dim()), H: make([]float64, eq.Dim()), Tests: st.mesh.Tests}
	cell := cells[0]
	for i := range output {
		x, y := eq.Interior(at.XY(i))
		point := []float64{x, y}[:eq.Dim()]
		if !cell.Contains(point...) {
			cell = cells[max(0, slices.IndexFunc(cells, func(c mesh.Box) bool { return c.Contains(point...) }))]
		}
		for k, iv := range cell {
			local.B[k], local.H[k] = eq.B[k].At(x, y), iv.Len()
		}
		share, _ := learned.Share(output[i])
		output[i] = share * learned.Ceiling(local, eq.Domain, point)
	}
	return output
}
