package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Curved is a network whose integrated Cauchy atoms share one curved coordinate:
//
//	u = P + Σₖ Aₖ atan tₖ + (Bₖ/2) log(1+tₖ²),  tₖ = (φ − sₖ)/ρₖ,
//
// with P, Aₖ, Bₖ and φ polynomials in x and y, all trained. It holds layers that
// follow the level lines of one smooth function, which it starts from the site's
// fronts. It is for two dimensions.
type Curved struct {
	// Width, if not zero, fixes the number of atoms.
	Width int
}

// ErrNoFront is the error of Curved when no smooth function has the site's fronts as level lines.
var ErrNoFront = errors.New("curved needs a steep front in the data, along the level lines of one smooth function")

const (
	maxCurvedAtoms  = 64
	maxCurvedDegree = 24
	maxLevelDegree  = 8
	// extraDegree is how far the degree of P exceeds that of the amplitudes.
	extraDegree = 4
)

func (Curved) String() string { return "curved" }

// ThinnestLayer asks for every side with a layer to be built in, and no other.
func (Curved) ThinnestLayer(int) float64 { return 1 }

// Describes implements Resumable.
func (c Curved) Describes(space Space) bool {
	s, ok := space.(*curvedSpace)
	return ok && agrees(c.Width, s.Atoms) && (c.Width == 0 || s.FixedAtoms)
}

// Build implements Design.
func (c Curved) Build(site Site) (Space, []float64, error) {
	if len(site.Domain) != 2 {
		return nil, nil, errors.New("curved is for two dimensions; use product")
	}
	if c.Width < 0 || c.Width > maxCurvedAtoms {
		return nil, nil, fmt.Errorf("curved takes 1 to %d atoms, not %d", maxCurvedAtoms, c.Width)
	}
	from := func(source FrontSource) []Front {
		return slices.DeleteFunc(slices.Clone(site.Fronts), func(f Front) bool { return f.Source != source })
	}
	// A steep source can cancel what the flow brings in, so its fronts are the surer.
	level, ok := fitLevelLines(site.Domain, from(FromData))
	for _, source := range []FrontSource{FromFlow, FromCurvedWall} {
		if !ok {
			level, ok = fitLevelLines(site.Domain, from(source))
		}
	}
	if !ok {
		return nil, nil, ErrNoFront
	}
	s := &curvedSpace{Domain: slices.Clone(site.Domain), Atoms: cmp.Or(c.Width, 2), Degree: 3, LevelDegree: min(level.degree+1, maxLevelDegree), LeastWidth: 0.4 * level.width, FixedAtoms: c.Width > 0}
	at, theta := s.layout(), make([]float64, s.Params())
	copy(theta[at.level:], level.coefficients)
	// Atoms alternate between the outer parts of the fronts' range, and widen in pairs.
	for k := range s.Atoms {
		theta[at.centre+k] = level.values[int((0.3+0.4*float64(k%2))*float64(len(level.values)))]
		theta[at.logWidth+k] = math.Log(level.width) + float64(k/2)*1.1
	}
	return s, theta, nil
}

// curvedSpace is a built Curved. Its polynomials are sums of products of Legendre
// polynomials, by increasing total degree. θ holds the coefficients of P, of each
// Aₖ, of each Bₖ and of φ (which has no constant), then the sₖ, then the log ρₖ.
type curvedSpace struct {
	Domain      mesh.Box `json:"domain"`
	Atoms       int      `json:"atoms"`
	Degree      int      `json:"degree"` // of the amplitudes
	LevelDegree int      `json:"level_degree"`
	// LeastWidth keeps an atom from slipping between the quadrature points: ρ = LeastWidth + exp θ.
	LeastWidth float64 `json:"least_width"`
	FixedAtoms bool    `json:"fixed_atoms,omitzero"`
}

type curvedLayout struct{ amplitude, level, centre, logWidth, end int }

func (s *curvedSpace) layout() (at curvedLayout) {
	at.amplitude = polynomials(s.Degree + extraDegree)
	at.level = at.amplitude + 2*s.Atoms*polynomials(s.Degree)
	at.centre = at.level + polynomials(s.LevelDegree) - 1
	at.logWidth, at.end = at.centre+s.Atoms, at.centre+2*s.Atoms
	return at
}

func (s *curvedSpace) Params() int { return s.layout().end }

// Linear returns the number of coefficients of P and the amplitudes.
func (s *curvedSpace) Linear() int { return s.layout().level }

// StepScale measures φ and the centres in units of the atoms' widths.
func (s *curvedSpace) StepScale(dst, theta []float64) {
	at, thinnest := s.layout(), math.Inf(1)
	num.Fill(dst, 1)
	for k := range s.Atoms {
		dst[at.centre+k] = s.width(theta[at.logWidth+k])
		thinnest = min(thinnest, dst[at.centre+k])
	}
	num.Fill(dst[at.level:at.centre], thinnest)
}

func (s *curvedSpace) width(logWidth float64) float64 {
	return s.LeastWidth + math.Exp(min(max(logWidth, -100), 100))
}

// Grown implements Growing. It raises the degrees by one, and adds two atoms
// beside the two thinnest.
func (s *curvedSpace) Grown(theta []float64) (Space, []float64) {
	next := *s
	next.Degree, next.LevelDegree = s.Degree+1, min(s.LevelDegree+1, maxLevelDegree)
	if !s.FixedAtoms {
		next.Atoms += 2
	}
	if next.validate(2) != nil {
		return nil, nil
	}
	from, to, grown := s.layout(), next.layout(), make([]float64, next.Params())
	copy(grown, theta[:from.amplitude])
	n, m := polynomials(s.Degree), polynomials(next.Degree)
	for f := range 2 * s.Atoms {
		copy(grown[to.amplitude+(f/s.Atoms*next.Atoms+f%s.Atoms)*m:], theta[from.amplitude+f*n:][:n])
	}
	copy(grown[to.level:], theta[from.level:from.centre])
	copy(grown[to.centre:], theta[from.centre:from.logWidth])
	copy(grown[to.logWidth:], theta[from.logWidth:])
	order := make([]int, s.Atoms)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(theta[from.logWidth+a], theta[from.logWidth+b]) })
	for k := s.Atoms; k < next.Atoms; k++ {
		beside := order[(k-s.Atoms)%s.Atoms]
		logWidth := theta[from.logWidth+beside]
		grown[to.centre+k], grown[to.logWidth+k] = theta[from.centre+beside]+float64(2*(k%2)-1)*s.width(logWidth), logWidth+0.3
	}
	return &next, grown
}

func (s *curvedSpace) validate(dim int) error {
	if dim != 2 || len(s.Domain) != 2 || !(s.Domain[0].Len() > 0 && s.Domain[1].Len() > 0) {
		return errors.New("a curved space needs a rectangle")
	}
	if s.Atoms < 1 || s.Atoms > maxCurvedAtoms || s.Degree < 0 || s.Degree > maxCurvedDegree || s.LevelDegree < 1 || s.LevelDegree > maxLevelDegree || !(s.LeastWidth >= 0) {
		return errors.New("a curved space's sizes are out of range")
	}
	return nil
}

func (s *curvedSpace) design() Design { return Curved{} }
