package training

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// PrismMesh is the discretisation of a network with two axes and time. A prism is a plane cell during a stretch of time.
type PrismMesh struct {
	Prisms      forms.Prisms
	Quad, Tests int // per axis; the strong form has no tests
}

// prismOrders is orders for prisms, which have fewer tests because their rows grow with the cube.
func (p *Plan) prismOrders() (quad, tests int) {
	const usualTests = 3
	switch {
	case !p.isWeak():
		return cmp.Or(p.Quad, usualTests+1), 0
	case p.Quad > 0:
		return p.Quad, cmp.Or(p.Tests, max(1, p.Quad-surplusPoints))
	}
	tests = cmp.Or(p.Tests, usualTests)
	return tests + surplusPoints, tests
}

// firstPrisms makes a mesh from the data. It also returns the survey, with the scale that u has on that mesh.
func (p *Plan) firstPrisms(eq *equation.Equation) (m PrismMesh, found *survey.Survey, err error) {
	const (
		mostAdded = 120  // prisms; the residual of the network asks for the rest
		enough    = 0.01 // the roughness that the data may keep
	)
	m.Quad, m.Tests = p.prismOrders()
	m.Prisms, err = p.evenPrisms(eq, m.Quad, m.Tests)
	if err != nil {
		return m, nil, err
	}
	found, err = survey.InTime(eq, m.Prisms.At(eq.Given.Time.Min), p.surveyOptions())
	if err != nil {
		return m, nil, err
	}
	found, err = found.ScaledOn(m.Prisms.At)
	if err != nil || p.Cells > 0 {
		return m, found, err
	}
	toData := forms.Refinement{Points: m.Quad + 1, Most: len(m.Prisms) + mostAdded, Enough: enough}
	m.Prisms, err = forms.NewUnsteady(found).RefineToData(m.Prisms, toData)
	if err != nil {
		return m, nil, err
	}
	found, err = found.ScaledOn(m.Prisms.At)
	return m, found, err
}

// evenPrisms returns the mesh of Settings.Cells, or a coarse one. Both are cut at the instants at which the data is switched.
func (p *Plan) evenPrisms(eq *equation.Equation, quad, tests int) (forms.Prisms, error) {
	const (
		perAxis = 4
		slack   = 1.001 // keeps rounding from cutting a length that just fits
	)
	given, patches := eq.Given, eq.Atlas.Patches
	longestTime := slack * given.Time.Len() / float64(cmp.Or(p.Cells, perAxis))
	times := mesh.Edges{given.Time.Min, given.Time.Max}.With(given.Instants...).Capped(longestTime)
	count := num.Power(max(p.Cells, 1), 2) * float64(len(patches)*times.Cells())
	if err := p.checkMemory(3, count, quad, tests, 0); err != nil {
		return nil, err
	}
	if p.Cells == 0 {
		longest := slack * max(given.Domain[0].Len(), given.Domain[1].Len()) / perAxis
		return forms.NewPrisms(mesh.NewTree(eq.Atlas).Halved(longest).Cells(), times), nil
	}
	var cells []mesh.Cell
	for _, patch := range patches {
		cells = append(cells, patch.Cells(uniformMesh(patch.Box, p.Cells))...)
	}
	return forms.NewPrisms(cells, times), nil
}

// refine divides the prisms on which the network's residual is rough compared with the rows
// that it was trained on. It reports whether there were any.
func (t *unsteadyTrainer) refine() (bool, error) {
	const (
		growth     = 0.15 // at a time, since an early network is rough in places where a later one is not
		mostPrisms = 600  // on which a step takes about a second
	)
	m, f := t.now.mesh, t.now.function
	before := len(m.Prisms)
	most := min(before+int(growth*float64(before))+1, mostPrisms)
	if t.plan.checkMemory(3, float64(most), m.Quad, m.Tests, len(f.Theta)) != nil {
		return false, nil
	}
	trained := math.Sqrt(t.now.loss / float64(before)) // the rows of an average prism
	finer, err := t.form.Refine(m.Prisms, f.Space, f.Theta, forms.Refinement{Points: m.Quad + 1, Most: most, Enough: trained})
	if err != nil || len(finer) == before {
		return false, err
	}
	t.now.mesh.Prisms = finer
	return true, nil
}
