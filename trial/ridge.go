package trial

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Ridge is a constant plus a sum of atoms, each a function of t = (n·x − s)/ρ
// with its own direction n, offset s and width ρ:
//
//	ICauchy  A atan t + (B/2) log(1+t²)
//	Cauchy   (A + Bt)/(1+t²)
//	Tanh     A tanh t
//	Atan     A atan t
//	F        A F(t), for a formula, whose parameters each atom has too
//
// With ICauchy these are the functions of an MLP with one hidden layer, in the parameters of the paper's
// Proposition 1. The coefficients A and B are linear, and the others say where a layer is.
//
// Half the atoms start on the site's fronts, if it has any, and the rest at random.
type Ridge struct {
	Activation Activation
	// Width is the number of atoms: by default 120 in two dimensions and 40 in one.
	Width int
	// Scale is the mean starting ρ of the random atoms, relative to the domain; by default 0.65.
	Scale float64
}

// String returns a name such as "ridge:icauchy".
func (r Ridge) String() string { return "ridge:" + r.Activation.String() }

// The default numbers of atoms. That in the plane is the paper's.
const (
	ridgeAtomsInPlane = 120
	ridgeAtomsOnLine  = 40
)

func (r Ridge) width(dim int) int {
	if dim == 1 {
		return cmp.Or(r.Width, ridgeAtomsOnLine)
	}
	return cmp.Or(r.Width, ridgeAtomsInPlane)
}

// Size returns the number of parameters in dim dimensions.
func (r Ridge) Size(dim int) int {
	perAtom := r.Activation.ridgeCoefficients() + dim + 1 + r.Activation.formulaParams()
	return saturate(float64(r.width(dim))*float64(perAtom) + 1)
}

// ThinnestLayer implements LayerHolder. On a line, ridges hold any layer. In the plane an atom is constant along
// its ridge, so they cannot hold a layer thinner than about 1e-3 whose height varies along the wall.
func (Ridge) ThinnestLayer(dim int) float64 {
	if dim == 1 {
		return 0
	}
	return 1e-3
}

// Describes implements Resumable.
func (r Ridge) Describes(space Space) bool {
	s, ok := space.(*ridgeSpace)
	return ok && s.Activation.String() == r.Activation.String() && agrees(r.Width, len(s.Atoms))
}

// ridgeCoefficients returns the number of linear coefficients of an atom.
func (a Activation) ridgeCoefficients() int {
	if a.HasShape() {
		return 2
	}
	return 1
}

// Build implements Design.
func (r Ridge) Build(site Site) (Space, []float64, error) {
	dim := len(site.Domain)
	count := r.width(dim)
	compiled, err := r.Activation.compile()
	err = cmp.Or(err, checkSteady(dim), checkNetworkSite(site), checkCount("width", count, maxNetworkWidth), checkStartScale(r.Scale))
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", r, err)
	}
	s := &ridgeSpace{Activation: r.Activation, Domain: slices.Clone(site.Domain), Atoms: make([]ridgeOrigin, count), compiled: compiled}
	at := s.layout()
	theta := make([]float64, s.Params())
	fillNormal(theta[:at.constant], startingSize/math.Sqrt(float64(count)), site.Rand)
	for j := range s.Atoms {
		var start atomStart
		if len(site.Fronts) > 0 && j < count/2 {
			start = atomOnFront(site.Fronts[site.Rand.IntN(len(site.Fronts))], site.Domain, site.Rand)
		} else {
			start = atomAtRandom(site.Domain, cmp.Or(r.Scale, defaultRidgeScale), site.Rand)
		}
		s.Atoms[j] = start.origin
		if dim == 2 {
			theta[at.angle+j] = start.angle
		}
		theta[at.offset+j] = start.offset
		theta[at.logWidth+j] = math.Log(start.width)
	}
	compiled.startFormula(theta[at.end:], count)
	return s, theta, nil
}

// ridgeSpace is the space that Ridge builds. θ holds A for every atom, then B
// (for the Cauchy activations), the constant, the angles (in two dimensions),
// the offsets s, log ρ and the parameters of a formula. Directions and lengths are those of the unit box.
type ridgeSpace struct {
	Activation Activation    `json:"activation"`
	Domain     mesh.Box      `json:"domain"`
	Atoms      []ridgeOrigin `json:"atoms"`

	compiled compiledActivation // set by Build or validate
}

// ridgeOrigin is what an atom's offset and angle are measured from. So turning an
// atom does not move it, and both keep their precision however thin it is.
type ridgeOrigin struct {
	Anchor []float64 `json:"anchor"` // a point, in the domain's coordinates
	Normal []float64 `json:"normal"` // the direction at angle zero
}

// ridgeLayout says where each part of θ starts; the coefficients A start at zero.
type ridgeLayout struct{ b, constant, angle, offset, logWidth, end int }

func (s *ridgeSpace) layout() (at ridgeLayout) {
	count := len(s.Atoms)
	at.b = count
	at.constant = s.Activation.ridgeCoefficients() * count
	at.angle = at.constant + 1
	at.offset = at.angle + (len(s.Domain)-1)*count
	at.logWidth = at.offset + count
	at.end = at.logWidth + count
	return at
}

func (s *ridgeSpace) validate(dim int) (err error) {
	s.compiled, err = s.Activation.compile()
	err = cmp.Or(err, checkSteady(dim), checkNetworkDomain(s.Domain, dim), checkCount("width", len(s.Atoms), maxNetworkWidth))
	for _, atom := range s.Atoms {
		err = cmp.Or(err, checkVectors("an atom's anchor or normal", dim, atom.Anchor, atom.Normal))
	}
	return err
}

func (s *ridgeSpace) design() Design { return Ridge{Activation: s.Activation, Width: len(s.Atoms)} }

func (s *ridgeSpace) Params() int { return s.layout().end + s.Activation.formulaParams()*len(s.Atoms) }

// Linear returns the number of linear coefficients.
func (s *ridgeSpace) Linear() int { return s.layout().angle }

// StepScale gives an atom's offset and angle the step length ρ, and all else 1.
func (s *ridgeSpace) StepScale(dst, theta []float64) {
	at := s.layout()
	num.Fill(dst, 1)
	for j := range s.Atoms {
		width := kernel.Width(theta[at.logWidth+j])
		dst[at.offset+j] = width
		if len(s.Domain) == 2 {
			dst[at.angle+j] = min(width, 1)
		}
	}
}

// placed returns atom j without its coefficients: t = (n·(x − anchor) − s)/ρ, and the derivatives
// of that in the angle (Turn) and in s (Slide). places is θ from the angles on.
func (s *ridgeSpace) placed(j int, places []float64) kernel.Atom {
	count, dim := len(s.Atoms), len(s.Domain)
	offsets, logWidths := places[(dim-1)*count:], places[dim*count:]
	steepness := 1 / kernel.Width(logWidths[j])
	atom := kernel.Atom{Shift: -offsets[j] * steepness, Slide: -steepness}
	var normal [2]float64
	copy(normal[:], s.Atoms[j].Normal)
	if dim == 2 {
		sin, cos := math.Sincos(places[j])
		normal = [2]float64{cos*normal[0] - sin*normal[1], sin*normal[0] + cos*normal[1]}
	}
	tangent := [2]float64{-normal[1], normal[0]}
	for k, iv := range s.Domain {
		scale := steepness / iv.Len()
		atom.Anchor[k] = s.Atoms[j].Anchor[k]
		atom.Slope[k] = scale * normal[k]
		atom.Turn[k] = scale * tangent[k]
	}
	return atom
}

func (s *ridgeSpace) NewEvaluator() Evaluator {
	if s.Activation.isFormula() {
		return s.formulaNetwork()
	}
	return &ridgeEvaluator{space: s, at: s.layout(), sum: newAtomSum(s.Activation, len(s.Atoms))}
}
