package training

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
)

// newTauNetwork builds the network of a learned τ, if it has one of its own. That starts from the saved parameters if they fit.
func (p *Plan) newTauNetwork(site trial.Site, saved []float64) (network trial.Space, theta []float64, err error) {
	learned, ok := p.learnedTau()
	if !ok || learned.Shared {
		return nil, nil, nil
	}
	site.Rand = p.random(forTau)
	network, theta, err = learned.Model(site)
	if len(saved) == len(theta) {
		theta = saved
	}
	return network, theta, err
}

// tauAt returns the learned τ at the points.
func (st *state) tauAt(learned supg.Learned, eq *equation.Equation, at mesh.Points) []float64 {
	tau, cells := st.tauOutput(learned, at), st.mesh.Cells
	cell := cells[0] // that of the latest point, which usually holds the next
	for i, output := range tau {
		x, y := eq.Interior(at.XY(i))
		point := mesh.Point{x, y}
		patch, s, _ := eq.Atlas.Find(point)
		holds := func(c mesh.Cell) bool { return c.Patch == patch && c.Box.Contains(s[:eq.Dim()]...) }
		if !holds(cell) {
			cell = cells[max(0, slices.IndexFunc(cells, holds))]
		}
		_, jacobian := cell.AtParameters(s)
		local := forms.LocalAt(eq, point, eq.Flow(point), jacobian, st.mesh.Tests)
		share, _ := learned.Share(output)
		tau[i] = share * learned.Ceiling(local, eq.Domain, point[:])
	}
	return tau
}

// tauOutput returns the raw output for τ: that of its own network, or the second one of the solution's.
func (st *state) tauOutput(learned supg.Learned, at mesh.Points) []float64 {
	f := st.function
	if !learned.Shared {
		return trial.Member{Space: st.tauSpace, Theta: f.TauTheta}.Eval(at, trial.Values).U
	}
	output, evaluator := make([]float64, at.Len()), f.Space.NewEvaluator()
	evaluator.Load(f.Theta)
	for from := 0; from < at.Len(); from += trial.BatchSize {
		to := min(from+trial.BatchSize, at.Len())
		evaluator.Eval(&trial.Jet{U: make([]float64, to-from), Aux: output[from:to]}, at.Slice(from, to))
	}
	return output
}
