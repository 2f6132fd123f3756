package trial

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// The tests in this file hold for every network design.

type sizedDesign interface {
	Design
	Size(dim int) int
}

func smallNetworks() []sizedDesign {
	designs := []sizedDesign{
		Fourier{Width: 3, Depth: 2}, KAN{Width: 4, Depth: 2}, KAN{Width: 2, Depth: 1}, KAN{Width: 1, Depth: 2},
		MLP{Width: 3, Depth: 1, Aux: true}, MLP{Activation: Tanh, Widths: []int{1, 4}, Aux: true, Start: Glorot},
		MLP{Width: 4, Depth: 1, Scale: 0.2, Start: Glorot}, MLP{Activation: Cauchy, Width: 4, Depth: 2, Scale: 0.6},
	}
	for _, a := range append(Activations(), sampleFormulas...) {
		designs = append(designs, Ridge{Activation: a, Width: 5}, MLP{Activation: a, Width: 5, Depth: 1}, MLP{Activation: a, Widths: []int{4, 3, 5}})
	}
	return designs
}

// networkSite has one front, of the given relative width, at the right wall.
func networkSite(domain mesh.Box, width float64) Site {
	front := Front{At: domain.Mid(), Normal: []float64{1, 0}[:len(domain)], Width: width * domain[0].Len()}
	front.At[0] = domain[0].Max
	return Site{Domain: domain, Fronts: []Front{front}, Rand: rand.New(rand.NewPCG(3, 4))}
}

func randomPointsIn(domain mesh.Box, n int) mesh.Points {
	rng := rand.New(rand.NewPCG(5, 6))
	coord := make([][]float64, len(domain))
	for k, iv := range domain {
		for range n {
			coord[k] = append(coord[k], iv.At(2*rng.Float64()-1))
		}
	}
	return mesh.Scatter(coord...)
}

func buildNetwork(t testing.TB, design Design, site Site) (Space, []float64) {
	t.Helper()
	space, theta, err := design.Build(site)
	if err != nil {
		t.Fatal(err)
	}
	return space, theta
}

func evalNetwork(space Space, theta []float64, at mesh.Points, order Order) *Jet {
	return (&checker{eval: space.NewEvaluator()}).jet(theta, at, order)
}

// forEachNetwork runs a test on each small network in 1D and 2D, at a θ with no zeros or repeats.
func forEachNetwork(t *testing.T, test func(t *testing.T, space Space, theta []float64, domain mesh.Box)) {
	for _, design := range smallNetworks() {
		for _, domain := range []mesh.Box{mesh.Line(-3, -1), mesh.Rect(1, 4, -0.5, 0)} {
			t.Run(fmt.Sprintf("%v/%dD", design, len(domain)), func(t *testing.T) {
				site := networkSite(domain, 0.05)
				space, theta := buildNetwork(t, design, site)
				if size := design.Size(len(domain)); len(theta) != size || space.Params() != size {
					t.Fatalf("θ has length %d, Params is %d and Size is %d", len(theta), space.Params(), size)
				}
				for p := range theta {
					theta[p] += 0.1 * site.Rand.NormFloat64()
				}
				test(t, space, theta, domain)
			})
		}
	}
}

func TestNetworkDerivatives(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, theta []float64, domain mesh.Box) {
		if err := Check(space, theta, randomPointsIn(domain, 23)); err != nil {
			t.Error(err)
		}
	})
}

func TestNetworkBitsDoNotDependOnTheBatch(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, theta []float64, domain mesh.Box) {
		at := randomPointsIn(domain, 300)
		c := &checker{eval: space.NewEvaluator()}
		whole := everyChannel(c.jet(theta, at, Laplacians))
		for _, span := range [][2]int{{0, 1}, {299, 300}, {7, 7}, {1, 4}, {2, 39}, {101, 246}} {
			for order := Values; order <= Laplacians; order++ {
				for k, got := range everyChannel(c.jet(theta, at.Slice(span[0], span[1]), order)) {
					if !slices.Equal(got, whole[k][span[0]:span[1]]) {
						t.Fatalf("channel %d differs on points %v at order %d", k, span, order)
					}
				}
			}
		}
	})
}

func TestNetworksAreLinearInTheirLeadingParameters(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, theta []float64, domain mesh.Box) {
		c := &checker{eval: space.NewEvaluator(), at: randomPointsIn(domain, 9)}
		u := c.jet(theta, c.at, Values).U
		basis := c.jacobian(space.(Linear).Linear(), &Jet{U: slices.Repeat([]float64{1}, len(u))})
		for p := range basis.Rows {
			kernel.Axpy(u, -theta[p], basis.Row(p))
		}
		if rest := num.Largest(u); !(rest < 1e-13) {
			t.Errorf("u − Σ θφ reaches %g", rest)
		}
	})
}

func TestNetworksDoNotAllocateOnceWarm(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, theta []float64, domain mesh.Box) {
		e, at, jet := space.NewEvaluator(), randomPointsIn(domain, 37), NewJet(len(domain), 37, Laplacians)
		jacobian, grad := kernel.NewMatrix(len(theta), 37), make([]float64, len(theta))
		// Take the best of many runs, since the race detector drains pools at random.
		allocations := math.Inf(1)
		for range 40 {
			allocations = min(allocations, testing.AllocsPerRun(1, func() {
				e.Load(theta)
				e.Eval(jet, at)
				e.Jacobian(jacobian, jet)
				e.Pullback(grad, jet)
			}))
		}
		if allocations > 0 {
			t.Errorf("%g allocations per batch", allocations)
		}
	})
}

func TestNetworksSurviveJSON(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, _ []float64, domain mesh.Box) {
		kind, fields, err := Encode(space)
		if err != nil {
			t.Fatal(err)
		}
		if decoded, err := Decode(kind, fields, len(domain)); err != nil || !reflect.DeepEqual(decoded, space) {
			t.Fatalf("%s came back as %+v, with error %v", fields, decoded, err)
		}
		if _, err := Decode(kind, []byte("{}"), len(domain)); err == nil {
			t.Error("the zero space is valid")
		}
		if _, err := Decode(kind, fields, 3-len(domain)); err == nil {
			t.Error("valid in the wrong dimension")
		}
	})
}

func TestNetworksDoNotDependOnUnitsOrPosition(t *testing.T) {
	unit, moved := mesh.Rect(0, 1, 0, 1), mesh.Rect(5e3, 7e3, -3e-4, -1e-4)
	for _, design := range smallNetworks() {
		var jets []*Jet
		for _, domain := range []mesh.Box{unit, moved} {
			space, theta := buildNetwork(t, design, networkSite(domain, 0.01))
			j := evalNetwork(space, theta, randomPointsIn(domain, 20), Gradients)
			for k, iv := range domain {
				kernel.Scale(j.Grad[k], iv.Len())
			}
			jets = append(jets, j)
		}
		for k, want := range everyChannel(jets[0]) {
			if got := everyChannel(jets[1])[k]; firstMismatch(got, want) >= 0 {
				t.Errorf("%v: channel %d is %v on the moved domain, want %v", design, k, got, want)
			}
		}
	}
}

func TestNetworkSizes(t *testing.T) {
	for _, c := range []struct {
		design    sizedDesign
		name      string
		dim, size int
	}{
		{Ridge{}, "ridge:icauchy", 2, 601},
		{Ridge{Activation: Atan}, "ridge:atan", 1, 121},
		{MLP{Depth: 1}, "mlp:icauchy", 2, 841},
		{MLP{Activation: Cauchy}, "mlp:cauchy", 2, 537},
		{MLP{Activation: Tanh, Widths: []int{16, 32}}, "mlp:tanh", 1, 609},
		{Fourier{Width: 32}, "fourier", 2, 3201},
		{KAN{Width: 20, Depth: 3}, "kan", 2, 7065},
		{Ridge{Width: math.MaxInt}, "ridge:icauchy", 2, math.MaxInt},
		{MLP{Depth: math.MaxInt}, "mlp:icauchy", 2, math.MaxInt},
		{Fourier{Width: math.MaxInt}, "fourier", 2, math.MaxInt},
		{KAN{Width: math.MaxInt, Depth: math.MaxInt}, "kan", 2, math.MaxInt},
	} {
		if name, size := c.design.String(), c.design.Size(c.dim); name != c.name || size != c.size {
			t.Errorf("%#v is %s with %d parameters, want %s with %d", c.design, name, size, c.name, c.size)
		}
	}
}

func TestNetworkDesignsRefuseBadSettings(t *testing.T) {
	for want, designs := range map[string][]Design{
		"width": {Ridge{Width: -1}, Ridge{Width: math.MaxInt}, MLP{Width: -3}, MLP{Widths: []int{4, 0}}, Fourier{Width: 1 << 30}, KAN{Width: -1}},
		"depth": {MLP{Depth: -1}, MLP{Depth: math.MaxInt}, Fourier{Depth: -1}, KAN{Depth: 1 << 20}},
		"scale": {Ridge{Scale: -1}, MLP{Scale: math.NaN()}, MLP{Activation: Tanh, Scale: 1}, Fourier{Scale: math.Inf(1)}},

		"parameters": {MLP{Width: 5000}, MLP{Widths: []int{5000, 5000}}, Fourier{Width: 5000}, KAN{Width: 5000}},
		"activation": {Ridge{Activation: "relu"}, MLP{Activation: "a*z"}},
	} {
		for _, design := range designs {
			if _, _, err := design.Build(networkSite(mesh.Line(0, 1), 0.1)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%#v: error %v does not mention %s", design, err, want)
			}
		}
	}
}

func TestNetworkDesignsRefuseBadSites(t *testing.T) {
	for name, spoil := range map[string]func(*Site){
		"no domain":      func(s *Site) { s.Domain = nil },
		"empty interval": func(s *Site) { s.Domain[1].Max = 0 },
		"no randomness":  func(s *Site) { s.Rand = nil },
		"short point":    func(s *Site) { s.Fronts[0].At = []float64{1} },
		"zero normal":    func(s *Site) { s.Fronts[0].Normal[0] = 0 },
		"zero width":     func(s *Site) { s.Fronts[0].Width = 0 },
	} {
		for _, design := range []Design{Ridge{}, MLP{}, Fourier{}, KAN{}} {
			site := networkSite(mesh.Rect(0, 1, 0, 1), 0.1)
			spoil(&site)
			if _, _, err := design.Build(site); err == nil {
				t.Errorf("%v accepts a site with %s", design, name)
			}
		}
	}
}

func TestNetworkSpacesRefuseBadValues(t *testing.T) {
	line, waves := mesh.Line(0, 1), [][]float64{{1}}
	for _, space := range []storedSpace{
		&ridgeSpace{Domain: line, Atoms: []ridgeOrigin{{Anchor: []float64{0}, Normal: []float64{1, 0}}}},
		&ridgeSpace{Domain: line, Atoms: []ridgeOrigin{{Normal: []float64{1}}}},
		&mlpSpace{Domain: line, Widths: []int{3}, Activation: "z("},
		&mlpSpace{Domain: line, Widths: []int{3, -3}},
		&mlpSpace{Domain: mesh.Line(1, 0), Widths: []int{3}},
		&fourierSpace{Domain: line, Width: 3, Depth: math.MaxInt, Frequencies: waves},
		&fourierSpace{Domain: line, Width: 3, Depth: 1},
		&fourierSpace{Domain: line, Width: 3, Depth: 1, Frequencies: [][]float64{{1, 2}}},
		&kanSpace{Domain: line, Width: math.MaxInt, Depth: 1},
	} {
		if space.validate(1) == nil {
			t.Errorf("%+v is valid", space)
		}
	}
}

// benchmarkBatches times passes of a design over batches of points in the unit square.
func benchmarkBatches(b *testing.B, design Design, order Order, batches, points int, back func(Evaluator, Space, *Jet) func()) {
	domain := mesh.Rect(0, 1, 0, 1)
	space, theta := buildNetwork(b, design, networkSite(domain, 0.01))
	e, at, jet := space.NewEvaluator(), randomPointsIn(domain, points), NewJet(2, points, order)
	backward := back(e, space, jet)
	e.Load(theta)
	for b.Loop() {
		for range batches {
			e.Eval(jet, at)
			backward()
		}
	}
}

// BenchmarkPullback times one gradient of each published protocol.
func BenchmarkPullback(b *testing.B) {
	pullback := func(e Evaluator, space Space, w *Jet) func() {
		grad := make([]float64, space.Params())
		return func() { e.Pullback(grad, w) }
	}
	for _, design := range []Design{MLP{Depth: 1}, MLP{Activation: Cauchy, Depth: 1}, Fourier{}, KAN{}} {
		b.Run(design.String()+"/10400", func(b *testing.B) { benchmarkBatches(b, design, Laplacians, 104, 100, pullback) })
	}
	for _, a := range []Activation{Tanh, ICauchy} {
		design := MLP{Activation: a, Width: 30, Depth: 7, Start: Glorot}
		b.Run(design.String()+"/7x30/6400", func(b *testing.B) { benchmarkBatches(b, design, Gradients, 64, 100, pullback) })
	}
}

// BenchmarkJacobian times one cell of 64 points.
func BenchmarkJacobian(b *testing.B) {
	jacobian := func(rows func(Space) int) func(Evaluator, Space, *Jet) func() {
		return func(e Evaluator, space Space, w *Jet) func() {
			dst := kernel.NewMatrix(rows(space), len(w.U))
			return func() { e.Jacobian(dst, w) }
		}
	}
	linear := func(s Space) int { return s.(Linear).Linear() }
	for _, design := range []Design{MLP{}, MLP{Activation: Tanh}, Ridge{}} {
		b.Run(design.String(), func(b *testing.B) { benchmarkBatches(b, design, Laplacians, 1, 64, jacobian(Space.Params)) })
		b.Run(design.String()+"/linear", func(b *testing.B) { benchmarkBatches(b, design, Laplacians, 1, 64, jacobian(linear)) })
	}
}
