package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Curved is a network whose integrated Cauchy atoms share one curved coordinate:
//
//	u = P + Σₖ Aₖ atan tₖ + (Bₖ/2) log(1+tₖ²),  tₖ = (φ − sₖ)/ρₖ.
//
// This is the paper's atom with φ(x, y) in place of n·x, and with amplitudes that vary. P, Aₖ, Bₖ and φ are
// polynomials in x and y, all trained. It holds layers that follow the level lines of one smooth function,
// which it starts from the site's fronts. It is for two dimensions.
type Curved struct {
	// Width, if not zero, fixes the number of atoms.
	Width int
}

// ErrNoFront is the error of Curved when no smooth function has the site's fronts as level lines.
var ErrNoFront = errors.New("curved needs a steep front in the data, along the level lines of one smooth function")

const (
	// The largest spaces that are grown or loaded.
	maxCurvedAtoms  = 64
	maxCurvedDegree = 24
	maxLevelDegree  = 8
	// extraDegree is how far the degree of P exceeds that of the amplitudes. P is one polynomial, and they are
	// two for each atom, so its degrees are the cheaper. Model files rely on the value.
	extraDegree = 4
)

// String returns "curved".
func (Curved) String() string { return "curved" }

// ThinnestLayer implements LayerHolder. The atoms are taken up by the fronts, so the space holds no boundary
// layer: every side with one gets its values built in, and the others a penalty.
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
	level, ok := levelLinesOf(site)
	if !ok {
		return nil, nil, ErrNoFront
	}
	const (
		firstAtoms, firstDegree = 2, 3 // small, since the space grows whenever training slows
		leastWidth              = 0.4  // of the fronts' width, for which the mesh is made
	)
	s := &curvedSpace{
		Domain:      slices.Clone(site.Domain),
		Atoms:       cmp.Or(c.Width, firstAtoms),
		Degree:      firstDegree,
		LevelDegree: min(level.degree+1, maxLevelDegree), // one more, so that training can correct the fit
		LeastWidth:  leastWidth * level.width,
		FixedAtoms:  c.Width > 0,
	}
	at := s.layout()
	theta := make([]float64, s.Params())
	copy(theta[at.level:], level.coefficients)
	for k := range s.Atoms {
		theta[at.centre+k], theta[at.logWidth+k] = level.startOfAtom(k)
	}
	return s, theta, nil
}

// startOfAtom returns the first s and log ρ of atom k. The atoms come in pairs. The two of a pair stand in the lower
// and the upper part of the fronts' values of φ, so that they can take a layer each if there are two. The first
// pair has the fronts' width, and each later one is about three times as wide as the last.
func (l levelLines) startOfAtom(k int) (centre, logWidth float64) {
	const (
		lower, apart = 0.3, 0.4 // quantiles
		widening     = 1.1      // in log ρ
	)
	quantile := lower + apart*float64(k%2)
	return l.values[int(quantile*float64(len(l.values)))], math.Log(l.width) + float64(k/2)*widening
}

// curvedSpace is the space that Curved builds. Its polynomials are sums of products of Legendre
// polynomials, by increasing total degree. θ holds the coefficients of P, of each
// Aₖ, of each Bₖ and of φ (which has no constant), then the sₖ, then the log ρₖ.
type curvedSpace struct {
	Domain      mesh.Box `json:"domain"`
	Atoms       int      `json:"atoms"`
	Degree      int      `json:"degree"`       // of the amplitudes
	LevelDegree int      `json:"level_degree"` // of φ
	// LeastWidth keeps an atom from slipping between the quadrature points: ρ = LeastWidth + exp θ.
	LeastWidth float64 `json:"least_width"`
	FixedAtoms bool    `json:"fixed_atoms,omitzero"`
}

// curvedLayout says where each part of θ starts; the coefficients of P start at zero.
type curvedLayout struct{ amplitude, level, centre, logWidth, end int }

func (s *curvedSpace) layout() (at curvedLayout) {
	at.amplitude = polynomials(s.Degree + extraDegree)
	at.level = at.amplitude + 2*s.Atoms*polynomials(s.Degree)
	at.centre = at.level + polynomials(s.LevelDegree) - 1
	at.logWidth = at.centre + s.Atoms
	at.end = at.logWidth + s.Atoms
	return at
}

func (s *curvedSpace) Params() int { return s.layout().end }

// Linear returns the number of coefficients of P and the amplitudes.
func (s *curvedSpace) Linear() int { return s.layout().level }

// StepScale measures φ and the centres in units of the atoms' widths.
func (s *curvedSpace) StepScale(dst, theta []float64) {
	at := s.layout()
	thinnest := math.Inf(1)
	num.Fill(dst, 1)
	for k := range s.Atoms {
		dst[at.centre+k] = s.width(theta[at.logWidth+k])
		thinnest = min(thinnest, dst[at.centre+k])
	}
	num.Fill(dst[at.level:at.centre], thinnest)
}

// width returns the ρ of an atom from its parameter.
func (s *curvedSpace) width(logWidth float64) float64 { return s.LeastWidth + kernel.Width(logWidth) }

// Grown implements Growing. It raises the degrees by one, and adds two atoms. All that is new has zero coefficients.
func (s *curvedSpace) Grown(theta []float64) (Space, []float64) {
	next := *s
	next.Degree++
	next.LevelDegree = min(s.LevelDegree+1, maxLevelDegree)
	if !s.FixedAtoms {
		next.Atoms += 2
	}
	if next.validate(2) != nil {
		return nil, nil
	}
	grown := s.embed(theta, &next)
	next.placeNewAtoms(grown, s.Atoms)
	return &next, grown
}

// embed returns the parameters of the same function in a larger space.
func (s *curvedSpace) embed(theta []float64, larger *curvedSpace) []float64 {
	from, to := s.layout(), larger.layout()
	out := make([]float64, larger.Params())
	copy(out, theta[:from.amplitude])
	n, m := polynomials(s.Degree), polynomials(larger.Degree)
	for part := range 2 { // the Aₖ, then the Bₖ
		for k := range s.Atoms {
			copy(out[to.amplitude+(part*larger.Atoms+k)*m:], theta[from.amplitude+(part*s.Atoms+k)*n:][:n])
		}
	}
	copy(out[to.level:], theta[from.level:from.centre])
	copy(out[to.centre:], theta[from.centre:from.logWidth])
	copy(out[to.logWidth:], theta[from.logWidth:])
	return out
}

// placeNewAtoms puts each atom after the old ones beside one of the thinnest of those, where the function is
// hardest to follow. It stands one width to the left or to the right, in turn, and is a little wider,
// so that the two are not nearly dependent.
func (s *curvedSpace) placeNewAtoms(theta []float64, old int) {
	const widening = 0.3 // in log ρ
	at := s.layout()
	centres, logWidths := theta[at.centre:at.logWidth], theta[at.logWidth:at.end]
	thinnestFirst := make([]int, old)
	for k := range thinnestFirst {
		thinnestFirst[k] = k
	}
	slices.SortStableFunc(thinnestFirst, func(a, b int) int { return cmp.Compare(logWidths[a], logWidths[b]) })
	for k := old; k < s.Atoms; k++ {
		beside := thinnestFirst[(k-old)%old]
		direction := float64(2*(k%2) - 1)
		centres[k] = centres[beside] + direction*s.width(logWidths[beside])
		logWidths[k] = logWidths[beside] + widening
	}
}

func (s *curvedSpace) validate(dim int) error {
	if dim != 2 || len(s.Domain) != 2 || !(s.Domain[0].Len() > 0 && s.Domain[1].Len() > 0) {
		return errors.New("a curved space needs a rectangle")
	}
	if s.Atoms < 1 || s.Atoms > maxCurvedAtoms || s.Degree < 0 || s.Degree > maxCurvedDegree ||
		s.LevelDegree < 1 || s.LevelDegree > maxLevelDegree || !(s.LeastWidth >= 0) {
		return errors.New("a curved space's sizes are out of range")
	}
	return nil
}

func (s *curvedSpace) design() Design {
	if s.FixedAtoms {
		return Curved{Width: s.Atoms}
	}
	return Curved{}
}
