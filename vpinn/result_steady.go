package vpinn

import (
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/layers"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// completeSteady fills in the part of an outcome that is the same for both steady engines: all that
// follows from the check of its model. candidates are the layers that the solution may have.
func (j job) completeSteady(out *outcome, check *estimate.Check, candidates []survey.Layer) {
	checking := time.Now()
	out.CellCount = len(out.Mesh)
	if out.Atlas == nil {
		out.Cells = mesh.Boxes(out.Mesh)
	}
	out.Assessment = assessSteady(j.eq, check, j.settings.Tol, candidates)
	out.obstacle = obstacleOf(check)
	out.ResidualAt = check.ResidualField()
	out.referenceCells = check.Cells()
	out.measure = func(p *Problem) (*Errors, error) { return j.measureSteady(p, out.Result, check) }

	u := &layers.Solution{U: out.Model, Domain: out.Domain, Atlas: out.Patches(), Range: out.Max - out.Min, Error: out.absoluteError()}
	for _, layer := range candidates {
		if u.HasFormed(layer, out.Nodes) {
			out.Layers = append(out.Layers, Layer(layer))
		}
	}
	var jumps []mesh.Point
	for _, disc := range check.Discs {
		jumps = append(jumps, disc.Centre)
	}
	eq, guides := check.Guides()
	out.Crossings = func() (all []Crossing) {
		for _, c := range u.Crossings(eq, guides, jumps) {
			all = append(all, Crossing(c))
		}
		return all
	}
	j.log.countChecking(checking)
	j.describe(out.Result)
}
