package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Custom is a design that is stated by its mathematics at one point. That point lies in the
// unit box, to which the domain's box is mapped. Give one of Basis and Function.
type Custom struct {
	Name  string
	Width int // a size, whose meaning is the design's own
	// Start returns the first θ in dim dimensions. By default that is Width zeros.
	Start func(width, dim int, random *rand.Rand) []float64
	// Basis sets the functions φ of a linear space, u = Σ θₚφₚ. They are zero at first.
	Basis func(phi []Local, x []float64)
	// Function returns u, and sets its derivatives in each parameter, which are zero at first.
	Function func(byTheta []Local, theta, x []float64) Local
}

// Local holds a function at a point, with its first and second derivatives along each axis.
type Local struct {
	U             float64
	First, Second [2]float64
}

// String returns the Name.
func (c Custom) String() string { return c.Name }

// Build implements Design.
func (c Custom) Build(site Site) (Space, []float64, error) {
	if (c.Basis == nil) == (c.Function == nil) {
		return nil, nil, errors.New("a Custom needs one of Basis and Function")
	}
	if err := checkCount("width", c.Width, maxNetworkWidth); err != nil {
		return nil, nil, fmt.Errorf("%v: %w", c, err)
	}
	theta := make([]float64, c.Width)
	if c.Start != nil {
		theta = c.Start(c.Width, len(site.Domain), site.Rand)
	}
	s := &customSpace{Domain: slices.Clone(site.Domain), Width: c.Width, Count: len(theta), custom: c}
	return s, theta, s.validate(len(site.Domain))
}

// Describes implements Resumable.
func (c Custom) Describes(space Space) bool {
	s, ok := space.(*customSpace)
	return ok && s.custom.Name == c.Name && s.Width == c.Width
}

// customSpace is the space that Custom builds. A file holds only its sizes; its functions come from the registered design.
type customSpace struct {
	Domain mesh.Box `json:"domain"`
	Width  int      `json:"width"`
	Count  int      `json:"params"`

	custom Custom
}

func (s *customSpace) design() Design {
	design := s.custom
	design.Width = s.Width
	return design
}

func (s *customSpace) validate(dim int) error {
	return cmp.Or(checkSteady(dim), checkNetworkDomain(s.Domain, dim),
		checkCount("the number of parameters", s.Count, maxNetworkParams))
}

func (s *customSpace) Params() int { return s.Count }

// Linear returns Params for a Basis, and else zero.
func (s *customSpace) Linear() int {
	if s.custom.Basis == nil {
		return 0
	}
	return s.Count
}

func (s *customSpace) NewEvaluator() Evaluator { return &customEvaluator{space: s} }

type customEvaluator struct {
	space   *customSpace
	theta   []float64
	byTheta []Local // by point, then parameter
}

func (e *customEvaluator) Load(theta []float64) { e.theta = theta }

func (e *customEvaluator) Eval(dst *Jet, at mesh.Points) {
	domain, count := e.space.Domain, e.space.Count
	e.byTheta = append(e.byTheta[:0], make([]Local, at.Len()*count)...)
	x := make([]float64, len(domain))
	clear(dst.Lap)
	for i := range dst.U {
		for k, span := range domain {
			x[k] = (at.Coord[k][i] - span.Min) / span.Len()
		}
		u := e.at(e.byTheta[i*count:][:count], x)
		dst.U[i] = u.U
		for k, grad := range dst.Grad {
			length := domain[k].Len()
			grad[i] = u.First[k] / length
			if dst.Lap != nil {
				dst.Lap[i] += u.Second[k] / (length * length)
			}
		}
	}
}

// at returns u at a point of the unit box, and sets its derivatives in θ.
func (e *customEvaluator) at(byTheta []Local, x []float64) (u Local) {
	custom := &e.space.custom
	if custom.Basis == nil {
		return custom.Function(byTheta, e.theta, x)
	}
	custom.Basis(byTheta, x)
	for p, phi := range byTheta {
		u.U += e.theta[p] * phi.U
		for k := range x {
			u.First[k] += e.theta[p] * phi.First[k]
			u.Second[k] += e.theta[p] * phi.Second[k]
		}
	}
	return u
}

func (e *customEvaluator) Jacobian(dst Matrix, w *Jet) {
	for i := range w.U {
		on := Local{U: w.U[i]} // the weights, for derivatives in the unit box
		for k, grad := range w.Grad {
			length := e.space.Domain[k].Len()
			on.First[k] = grad[i] / length
			if w.Lap != nil {
				on.Second[k] = w.Lap[i] / (length * length)
			}
		}
		for p, d := range e.byTheta[i*e.space.Count:][:dst.Rows] {
			dst.Set(p, i, on.U*d.U+on.First[0]*d.First[0]+on.First[1]*d.First[1]+on.Second[0]*d.Second[0]+on.Second[1]*d.Second[1])
		}
	}
}

func (e *customEvaluator) Pullback(grad []float64, w *Jet) {
	rows := kernel.NewMatrix(e.space.Count, len(w.U))
	e.Jacobian(rows, w)
	for p := range rows.Rows {
		grad[p] += floats.Sum(rows.Row(p))
	}
}
