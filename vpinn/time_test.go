package vpinn_test

import (
	"bytes"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const (
	wave1D = "{domain: {x: [0, 1], t: [0, 2]}, eps: 0.05, b: 1, exact: sin(3*x - 2*t)*exp(-t/4)}"
	wave2D = "{domain: {x: [0, 1], y: [0, 1], t: [0, 2]}, eps: 0.05, b: [1, 0.5], exact: sin(2*x + y - 2*t)*exp(-t/4)}"
	// The logistic equation magnifies an early error about ten times.
	logistic = "{domain: {x: [0, 1], t: [0, 4]}, eps: 0.01, f: u*(1 - u), exact: 1/(1 + 40*exp(-t)), boundary: {neumann: 0}}"
)

// checkInTime wants a verdict, the whole time, and an estimate that covers the error on points of its own.
func checkInTime(t *testing.T, p *vpinn.Problem, res *vpinn.Result, want vpinn.Verdict) {
	t.Helper()
	var nodes [][]float64
	for _, iv := range res.Domain {
		nodes = append(nodes, mesh.Uniform(iv, 41))
	}
	worst, size := 0.0, 0.0
	for i := range int(math.Pow(42, float64(len(nodes)))) {
		var at []float64
		for _, axis := range nodes {
			at, i = append(at, axis[i%42]), i/42
		}
		u := exactInTime(p, at)
		worst, size = max(worst, math.Abs(res.At(at...)-u)), max(size, math.Abs(u))
	}
	if worst /= size; res.Verdict != want || res.Time != p.Time || !(worst <= 1.5*res.Estimate) || !(worst <= 1.5*res.Errors.RelMax) {
		t.Errorf("%s on %v with estimate %.1e, rel_max %.1e and error %.1e; want %s. %s", res.Verdict, res.Time, res.Estimate, res.Errors.RelMax, worst, want, res.Advice)
	}
}

func reloaded(t *testing.T, m *vpinn.Model) *vpinn.Model {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := vpinn.LoadModel(&file)
	if err != nil {
		t.Fatal(err)
	}
	at := []float64{0.3, 0.6, m.Domain[len(m.Domain)-1].At(0.4)}[3-len(m.Domain):]
	if loaded.At(at...) != m.At(at...) {
		t.Errorf("the loaded model has %v at %v; want %v", loaded.At(at...), at, m.At(at...))
	}
	return loaded
}

func TestTrainedSpacesInTime(t *testing.T) {
	t.Parallel()
	small := trial.MLP{Width: 6, Depth: 2}
	for name, c := range map[string]struct {
		file     string
		settings vpinn.Settings
		windows  int
	}{
		"product":           {wave1D, vpinn.Settings{Trial: trial.Product{}}, 1},
		"strong, 3 windows": {wave1D, vpinn.Settings{Trial: trial.Product{}, Form: vpinn.Strong{}, Windows: 3}, 3},
		"built in":          {wave1D, vpinn.Settings{Trial: small, Windows: 2, Tol: 1e-3}, 2},
		"penalty":           {wave1D, vpinn.Settings{Trial: small, Windows: 2, Tol: 1e-3, BC: vpinn.Penalty}, 2},
		"nonlinear":         {logistic, vpinn.Settings{Trial: trial.Product{}}, 4},
	} {
		t.Run(name, func(t *testing.T) {
			p := parse(t, c.file)
			res := solve(t, p, &c.settings)
			if checkInTime(t, p, res, vpinn.Converged); res.WindowCount != c.windows {
				t.Errorf("%d windows; want %d", res.WindowCount, c.windows)
			}
			reloaded(t, res.Model)
		})
	}
}

// A starved network is far off in every window, and the estimate must hold what they pass on.
func TestTheEstimateCoversStarvedWindows(t *testing.T) {
	p := parse(t, logistic)
	res := solve(t, p, &vpinn.Settings{Trial: trial.MLP{Width: 4, Depth: 1}, Iters: 24})
	if checkInTime(t, p, res, res.Verdict); res.Verdict == vpinn.Converged || res.Iterations > 24 || res.Estimate > 3*res.Errors.RelMax {
		t.Errorf("%s after %d steps, with estimate %.1e and rel_max %.1e", res.Verdict, res.Iterations, res.Estimate, res.Errors.RelMax)
	}
}

func TestAFixedMeshInTimeIsCheckedAgainstAReference(t *testing.T) {
	t.Parallel()
	for _, file := range []string{wave1D, wave2D} {
		p := parse(t, file)
		checkInTime(t, p, solve(t, p, &vpinn.Settings{Trial: trial.Elements{Degree: 4}, Cells: 2}), vpinn.Approximate)
	}
}

func TestASolveInTimeGoesOnFromACheckpoint(t *testing.T) {
	t.Parallel()
	errStop := errors.New("stop")
	for name, c := range map[string]struct {
		file     string
		settings vpinn.Settings
	}{
		"steps":   {wave2D, vpinn.Settings{}},
		"planes":  {"{domain: {x: [0, 1], t: [0, 100]}, eps: 1e-4, b: 1, f: 0, exact: sin(2*pi*(x - t))*exp(-4*pi^2*eps*t), boundary: periodic}", vpinn.Settings{Tol: 1e-4}},
		"trained": {wave1D, vpinn.Settings{Trial: trial.Product{}, Windows: 4}},
	} {
		t.Run(name, func(t *testing.T) {
			p, first := parse(t, c.file), c.settings
			var saved *vpinn.Model
			first.CheckpointEvery, first.Checkpoint = time.Nanosecond, func(m *vpinn.Model) error {
				if saved = m; len(m.Windows) == 2 {
					return errStop
				}
				return nil
			}
			if _, err := vpinn.Solve(t.Context(), p, &first); !errors.Is(err, errStop) {
				t.Fatalf("the first solve ended with %v", err)
			}
			saved = reloaded(t, saved)
			res := solve(t, p, &vpinn.Settings{Init: saved, Tol: c.settings.Tol})
			checkInTime(t, p, res, vpinn.Converged)
			if res.Trial != saved.Design || res.Windows[1].Time != saved.Windows[1].Time || res.Trial == "elements" && res.Iterations != res.WindowCount-2 {
				t.Errorf("%s made %d of %d windows, the second on %v; want it to keep %v", res.Trial, res.Iterations, res.WindowCount, res.Windows[1].Time, saved.Windows[1].Time)
			}
		})
	}
}

func TestAModelOfOtherDataIsNotGoneOnFrom(t *testing.T) {
	first := solve(t, parse(t, wave2D), &vpinn.Settings{Iters: 2})
	if first.Verdict != vpinn.Failed || first.Time.Max >= 2 {
		t.Fatalf("%s on %v after two steps; want failed, short of the end", first.Verdict, first.Time)
	}
	p := parse(t, "{domain: {x: [0, 1], y: [0, 1], t: [0, 2]}, eps: 0.05, b: [1, 0.5], exact: sin(2*x + y - 2*t)*exp(-t/5)}")
	checkInTime(t, p, solve(t, p, &vpinn.Settings{Init: first.Model}), vpinn.Converged)
}

func TestSettingsThatTimeRefuses(t *testing.T) {
	for file, s := range map[string]*vpinn.Settings{
		"{domain: {x: [0, 1]}, eps: 1, exact: x}": {Windows: 2},
		wave1D:   {Windows: 2, Trial: trial.Elements{}},
		logistic: {Windows: 1000},
	} {
		if input, ok := errors.AsType[*vpinn.InputError](s.Validate(parse(t, file))); !ok || input.Key != "windows" {
			t.Errorf("%s: got %v; want an error on windows", file, input)
		}
	}
}

// The reference has one large cell, and the fault lies between its samples.
func TestAssessInTimeFindsALocalFault(t *testing.T) {
	for _, file := range []string{wave1D, wave2D} {
		p := parse(t, file)
		a, err := vpinn.Assess(p, faulty{p}, 0)
		if err != nil || !(0.8e-3 < a.Estimate && a.Estimate < 1.3e-3) {
			t.Errorf("%s: estimate %.1e, %v; want about 1e-3", file, a.Estimate, err)
		}
	}
}

// faulty is an exact solution with a narrow ridge of height 1e-3.
type faulty struct{ *vpinn.Problem }

func (f faulty) Eval(at mesh.Points, _ trial.Order) *trial.Jet {
	jet, point := trial.NewJet(len(at.Coord), at.Len(), trial.Values), make([]float64, len(at.Coord))
	for i := range jet.U {
		for k := range point {
			point[k] = at.Coord[k][i]
		}
		jet.U[i] = exactInTime(f.Problem, point) + 1e-3*math.Exp(-math.Pow((point[0]-0.437)/0.01, 2))
	}
	return jet
}
