package training

import (
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// The training as a whole is tested through vpinn.Solve. These are the tests of its rules.

func weakPlan(s Settings) *Plan {
	s.Optimizer, s.Rows.Tau = optim.LM{}, supg.Auto{}
	return NewPlan(s)
}

func TestOnlyAFreeGaussNewtonRunAdapts(t *testing.T) {
	for name, c := range map[string]struct {
		settings                       Settings
		refines, isFixed, isExperiment bool
	}{
		"default":  {Settings{Optimizer: optim.LM{}}, true, false, false},
		"cells":    {Settings{Optimizer: optim.LM{}, Cells: 4}, true, true, true}, // they may still get more tests
		"frozen":   {Settings{Optimizer: optim.LM{}, Frozen: true}, false, true, true},
		"unscaled": {Settings{Optimizer: optim.LM{}, Rows: forms.Spec{Unscaled: true}}, true, false, true},
		"points":   {Settings{Optimizer: optim.LM{}, Rows: forms.Spec{Points: 100}}, false, false, false},
		"adam":     {Settings{Optimizer: optim.Adam{}}, false, false, true},
	} {
		if p := NewPlan(c.settings); p.refinesMesh != c.refines || p.fixedCells != c.isFixed || p.isExperiment != c.isExperiment {
			t.Errorf("%s: %+v", name, p)
		}
	}
}

func TestOrders(t *testing.T) {
	for _, c := range []struct {
		plan             *Plan
		dim, quad, tests int
	}{
		{weakPlan(Settings{}), 1, 12, 10},
		{weakPlan(Settings{}), 2, 7, 5},
		{weakPlan(Settings{Frozen: true}), 2, 8, 6},
		{weakPlan(Settings{Quad: 2}), 2, 2, 1},
		{weakPlan(Settings{Tests: 3}), 2, 5, 3},
		{NewPlan(Settings{Optimizer: optim.LM{}}), 2, 6, 0},
		{NewPlan(Settings{Optimizer: optim.LM{}, Frozen: true}), 2, 8, 0},
	} {
		if quad, tests := c.plan.orders(c.dim); quad != c.quad || tests != c.tests {
			t.Errorf("%+v on %d axes: %d points and %d tests", c.plan.Settings, c.dim, quad, tests)
		}
	}
}

func TestStallCounter(t *testing.T) {
	measures := []float64{8, 3, 10, 4, 3.9, 3.8}
	for fromLowest, want := range map[bool]int{false: 5, true: 3} { // the fall to 4 gains only on the round before it
		s := newStallCounter(0.5, 2, fromLowest)
		stalledAt := slices.IndexFunc(measures, func(e float64) bool {
			s.observe(e)
			return s.hasStalled()
		})
		if stalledAt != want {
			t.Errorf("fromLowest %v: stalled in round %d, want %d", fromLowest, stalledAt, want)
		}
		s.excuse()
		if s.hasStalled() {
			t.Error("stalled after an excuse")
		}
	}
}

// checkedSteps runs a schedule for 100 steps, in which the error is always 1.
func checkedSteps(loss func(step int) float64) (steps []int) {
	s := newCheckSchedule(1e-3, 0, 1)
	for step := 1; step <= 100; step++ {
		if s.isDue(step, loss(step)) {
			s.record(step, loss(step), 1)
			steps = append(steps, step)
		}
	}
	return steps
}

func TestChecksComeAtDoubledStepsAndWhenTheLossSuggestsTheTolerance(t *testing.T) {
	if got := checkedSteps(func(int) float64 { return 1 }); !slices.Equal(got, []int{12, 24, 48, 96}) {
		t.Errorf("with a constant loss: %v", got)
	}
	falling := func(step int) float64 {
		if step < 25 {
			return 1
		}
		return 1e-7
	}
	if got := checkedSteps(falling); !slices.Equal(got, []int{12, 24, 27, 48, 96}) {
		t.Errorf("with a loss that falls at step 25: %v", got)
	}
	for _, c := range []struct {
		step, checked     int
		isForecast, isDue bool
	}{{23, 0, false, false}, {24, 0, false, true}, {36, 24, true, false}, {37, 24, true, true}, {48, 24, false, true}} {
		if isUnsteadyCheckDue(c.step, c.checked, c.isForecast) != c.isDue {
			t.Errorf("in time: %+v", c)
		}
	}
}

func TestCellsAreMarkedOnlyIfTheirRowsMissMostOfTheResidual(t *testing.T) {
	checked := []float64{5, 1, 6, 1, 1}
	for _, c := range []struct {
		rows []float64
		want []int
	}{
		{[]float64{1, 0, 1, 0, 0}, []int{2, 0}},
		{[]float64{1, 0, 6, 0, 0}, nil}, // the worst cell is seen
		{checked, nil},
	} {
		if got := markCells(checked, c.rows); !slices.Equal(got, c.want) {
			t.Errorf("rows %v: marked %v", c.rows, got)
		}
	}
}

func TestAFewMarkedCellsAreSplitAndManyRaiseTheOrder(t *testing.T) {
	box := mesh.Rect(0, 1, 0, 1)
	st := &state{
		function: &Function{Space: &trial.Framed{Frame: trial.Frame{Domain: box}}},
		mesh:     forms.Discretisation{Cells: mesh.BoxAtlas(box).Patches[0].Cells(uniformMesh(box, 4)), Quad: 7, Tests: 5},
	}
	few, many := []int{3}, []int{0, 1, 2, 3}
	for _, c := range []struct {
		settings     Settings
		marked       []int
		cells, tests int // zero for no finer mesh
	}{
		{Settings{}, nil, 0, 0},
		{Settings{}, few, 19, 5},
		{Settings{}, many, 16, 6},
		{Settings{Quad: 7}, many, 25, 5}, // only the worst are split
		{Settings{Cells: 4}, few, 0, 0},
	} {
		var got forms.Discretisation
		if finer := weakPlan(c.settings).finerMesh(st, c.marked); finer != nil {
			got = *finer
		}
		if len(got.Cells) != c.cells || got.Tests != c.tests {
			t.Errorf("%+v: %d cells with %d tests", c, len(got.Cells), got.Tests)
		}
	}
}

func TestStepsLeft(t *testing.T) {
	for _, c := range []struct {
		budget   budget
		stepWork float64
		want     int
	}{
		{budget{maxSteps: 50, steps: 8, work: 1e9, maxWork: 1}, 1, 42},
		{budget{steps: 30, work: 400, maxWork: 1000}, 10, 60},
		{budget{steps: 5, maxWork: 1000}, 1e6, 15},
		{budget{steps: 5, maxWork: 1000}, 1e-6, 19995},
	} {
		if got := c.budget.stepsLeft(c.stepWork); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}
