package trial

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

func featureSite(domain mesh.Box) Site {
	site := Site{Domain: domain, Tol: 1e-3, MaxParams: 5000}
	for _, iv := range domain {
		site.Axes = append(site.Axes, Features{
			Walls: []Wall{{At: iv.Max, Thin: iv.Len() / 40, Thick: iv.Len() / 30}},
			Spots: []Spot{{At: iv.Mid(), Fine: iv.Len() / 40, Coarse: iv.Len() / 8, Singular: true}},
		})
	}
	return site
}

func wavyParameters(n int) []float64 {
	theta := make([]float64, n)
	for p := range theta {
		theta[p] = math.Sin(float64(p*p)) / float64(1+p)
	}
	return theta
}

func TestProductDerivatives(t *testing.T) {
	for _, domain := range []mesh.Box{mesh.Line(-1, 2), mesh.Rect(0, 2, 1, 1.5)} {
		site := featureSite(domain)
		for k := range site.Axes { // few atoms, so that none is so nearly dependent that differences fail
			site.Axes[k].Spots = nil
		}
		space, theta := buildNetwork(t, Product{Width: 1}, site)
		if err := Check(space, wavyParameters(len(theta)), randomPointsIn(domain, 9)); err != nil {
			t.Errorf("%v: %v", domain, err)
		}
	}
}

func TestProductShortcutOnGridsChangesNothing(t *testing.T) {
	space, theta := buildNetwork(t, Product{}, featureSite(mesh.Rect(0, 2, 1, 1.5)))
	grid := mesh.Grid([]float64{0.1, 1.2, 1.99}, []float64{1.1, 1.2, 1.3, 1.499})
	var results [2][]float64
	for i, at := range []mesh.Points{grid, mesh.Scatter(grid.Coord...)} {
		e, jet := space.NewEvaluator(), NewJet(2, 12, Laplacians)
		e.Load(wavyParameters(len(theta)))
		e.Eval(jet, at)
		weights := NewJet(2, 12, Laplacians)
		copy(weights.store, wavyParameters(48))
		jacobian, grad := kernel.NewMatrix(len(theta), 12), make([]float64, len(theta))
		e.Jacobian(jacobian, weights)
		e.Pullback(grad, weights)
		results[i] = append(append(jet.store, jacobian.Data...), grad...)
	}
	for i, want := range results[1] {
		if got := results[0][i]; math.Abs(got-want) > 1e-9*(1+math.Abs(want)) {
			t.Fatalf("value %d is %v on the grid and %v at its points", i, got, want)
		}
	}
}

// projectionError returns the norm of the error of f's projection on an axis's functions.
func projectionError(a *axisBasis, f func(float64) float64) float64 {
	nodes := a.samples()
	values := kernel.NewMatrix(1, len(nodes))
	for j, x := range nodes {
		values.Data[j] = f(x)
	}
	rest := a.remainder(values, nodes).Row(0)
	return math.Sqrt(kernel.Dot(rest, rest))
}

func TestWallAtomsGainADigitEachAtAnyWidth(t *testing.T) {
	for _, width := range []float64{1e-3, 1e-8} {
		for _, atoms := range []int{3, 6, 9} {
			site := Site{Domain: mesh.Line(0, 1), Tol: 1e-3, MaxParams: 100, Axes: []Features{{Walls: []Wall{{1, width, width}}}}}
			space, _ := buildNetwork(t, Product{Width: atoms}, site)
			got := projectionError(space.(*productSpace).Axes[0], func(x float64) float64 { return math.Exp((x - 1) / width) })
			if got > math.Pow(10, -float64(atoms)) {
				t.Errorf("width %g, %d atoms: error %.1e", width, atoms, got)
			}
		}
	}
}

func TestRefineGrowsOnlyTheAxisThatIsShort(t *testing.T) {
	site := Site{Domain: mesh.Rect(0, 1, 0, 1), Tol: 1e-6, MaxParams: 1000}
	built, theta := buildNetwork(t, Product{}, site)
	space := built.(*productSpace)
	for i := range space.Functions(0) { // slow decay in x, constant in y
		theta[i*space.Functions(1)] = math.Pow(0.5, float64(i))
	}
	goal := Goal{Site: site, Gain: 1e3, Importance: func(_, _ float64) float64 { return 1 }}
	next := space.Refine(theta, goal).(*productSpace)
	if next.Functions(0) <= space.Functions(0) || next.Functions(1) != space.Functions(1) {
		t.Errorf("from %d×%d to %d×%d", space.Functions(0), space.Functions(1), next.Functions(0), next.Functions(1))
	}
	goal.Site.MaxParams = space.Params()
	if space.Refine(theta, goal) != nil {
		t.Error("grew beyond the limit")
	}
}

func TestWallParabolaIsNearTheBest(t *testing.T) {
	const width = 1e-6
	span, wall := mesh.Interval{Max: 1}, Wall{At: 1, Thin: width, Thick: width}
	errorOf := func(poles []complex128) float64 {
		groups := []group{{name: degreeGroup, start: 4}, {poles: func(int) []complex128 { return poles }}}
		axis := planAxis(span, Features{Walls: []Wall{wall}}, groups, nil)
		return projectionError(axis, func(x float64) float64 { return math.Exp((x - 1) / width) })
	}
	for _, m := range []int{3, 6, 9} {
		got := errorOf(wallPoles(span, wall, m))
		for _, apex := range []float64{0.45, 0.61, 0.8} {
			for _, extent := range []float64{1, 1.35, 1.8} {
				if other := errorOf(parabolaPoles(span, wall, m, apex, extent)); other < 0.8*got {
					t.Errorf("%d atoms: the error is %.1e, but %.1e with the apex %g and the extent %g", m, got, other, apex, extent)
				}
			}
		}
	}
}

func TestFirstLevelsFollowTheDigitsAndTheScales(t *testing.T) {
	for name, c := range map[string][2]int{
		"even wall":     {firstWallLevel(Wall{Thin: 1, Thick: 1}, 6), 7},
		"at rounding":   {firstWallLevel(Wall{Thin: 1, Thick: 1}, 12), 11},
		"varying wall":  {firstWallLevel(Wall{Thin: 1, Thick: math.E}, 6), 9},
		"flow reverses": {firstWallLevel(Wall{Thin: 1e-8, Thick: 1}, 6), 11},
		"singular spot": {firstSpotLevel(Spot{Coarse: 1, Singular: true}), 3},
		"smooth spot":   {firstSpotLevel(Spot{Fine: 1e-3, Coarse: 1}), 9},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: %d atoms, want %d", name, c[0], c[1])
		}
	}
}

func TestSpotPolesSpanTheirScales(t *testing.T) {
	for name, c := range map[string]struct {
		spot     Spot
		n        int
		thinnest float64
	}{
		"smooth":            {Spot{Fine: 1e-3, Coarse: 0.1}, 16, 1e-3},
		"singular":          {Spot{Fine: 1e-3, Coarse: 0.1, Singular: true}, 16, 0.1 * math.Exp(-12)},
		"few and singular":  {Spot{Fine: 1e-3, Coarse: 0.1, Singular: true}, 2, 1e-3},
		"far from the zero": {Spot{At: 1, Coarse: 0.1, Singular: true}, 100, 1e-11},
	} {
		poles := spotPoles(mesh.Interval{Max: 1}, c.spot, c.n)
		if math.Abs(imag(poles[0])/c.thinnest-1) > 1e-9 || poles[c.n-1] != complex(c.spot.At, c.spot.Coarse) {
			t.Errorf("%s: the poles run from %v to %v", name, poles[0], poles[c.n-1])
		}
	}
}

func TestStretchPolesAreEvenOverUnequalStretches(t *testing.T) {
	got := stretchPoles([]mesh.Interval{{Min: 0, Max: 1}, {Min: 4, Max: 6}}, 2)
	if want := []complex128{0.25 + 0.8i, 0.75 + 0.8i, 4.5 + 1.6i, 5.5 + 1.6i}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestProductMeshHasNoGapBesideAThinLayer(t *testing.T) {
	span := mesh.Interval{Max: 1}
	features := Features{Walls: []Wall{{0, 1e-8, 1e-8}}, Spots: []Spot{{At: 0.6, Fine: 1e-3, Coarse: 0.1}}}
	axis := planAxis(span, features, groupsFor(span, features, 6, 0), nil)
	count, even := axis.countBelow(), axis.equidistributed(3)
	for i := range even.Cells() - 1 {
		if held := count(even[i+1]) - count(even[i]); held < 2.5 || held > 3.2 {
			t.Errorf("the cell %v holds %.2f functions", even.Cell(i), held)
		}
	}
	edges := axis.edges(3)
	if !slices.Contains(edges, 0.6) {
		t.Error("the spot is not an edge")
	}
	for i := range edges.Cells() {
		if edges[i+1] > 24.001*max(edges[i], 8e-8) {
			t.Errorf("the cell %v spans too many scales", edges.Cell(i))
		}
	}
}

func TestGroupsGrowByTheirTailsAndRates(t *testing.T) {
	tails := []groupTail{
		{name: degreeGroup, level: 10, step: 2, size: 0.01, rate: 1}, // minor
		{name: "decays", level: 10, step: 1, size: 1, rate: math.Ln10},
		{name: "slow", level: 10, step: 1, size: 1, rate: 0.01},
		{name: "flat", level: 10, step: 1, size: 1, rate: math.NaN()},
	}
	for stuck, want := range map[bool][]float64{false: {0, 3, 7, 2}, true: {8, 3, 7, 2}} {
		got := wantedGrowth(tails, Goal{Gain: 1000.0 / 3, Stuck: stuck})
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("stuck %v: got %v, want %v", stuck, got, want)
		}
	}
	if isWorthASolve(880, 800) || !isWorthASolve(900, 800) {
		t.Error("a space that is cut short should be solved only if it is an eighth larger")
	}
}
