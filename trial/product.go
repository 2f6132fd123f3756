package trial

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Product is the space Σ cᵢⱼ φᵢ(x) ψⱼ(y). Each axis has Legendre polynomials, and integrated Cauchy atoms
// at the Features of its Site. The atoms are not trained, so all the parameters are linear, and the space is
// refined between solves instead. It holds layers along the axes at any width, also where their height varies.
type Product struct {
	// Width, if not zero, fixes the number of atoms at each boundary layer.
	Width int
}

// The range of accuracies, in digits, for which a first space is sized.
const fewestDigits, mostDigits = 3, 12

// maxWallAtoms is far beyond the dozen atoms that reach rounding error.
const maxWallAtoms = 200

// String returns "product".
func (Product) String() string { return "product" }

// ThinnestLayer returns 0: a product space holds any boundary layer.
func (Product) ThinnestLayer(int) float64 { return 0 }

// Describes implements Resumable.
func (p Product) Describes(space Space) bool {
	s, ok := space.(*productSpace)
	return ok && agrees(p.Width, s.WallAtoms)
}

// Build implements Design.
func (p Product) Build(site Site) (Space, []float64, error) {
	if p.Width < 0 || p.Width > maxWallAtoms {
		return nil, nil, fmt.Errorf("product takes 1 to %d atoms per layer, not %d", maxWallAtoms, p.Width)
	}
	if p.Width > 0 && !slices.ContainsFunc(site.Axes, func(f Features) bool { return len(f.Walls) > 0 }) {
		return nil, nil, errors.New("the width of product counts the atoms of a boundary layer, and this problem has none; leave it out")
	}
	empty := &productSpace{WallAtoms: p.Width}
	for {
		space := empty.replanned(site)
		if space.orthonormaliseWithin(site.MaxParams) {
			return space, make([]float64, space.Params()), nil
		}
		// Many layers may not all fit at full size. Ask for a digit less, and leave the rest to Refine.
		if !(0 < site.Tol && site.Tol < math.Pow10(-fewestDigits)) {
			return nil, nil, ErrTooLarge
		}
		site.Tol *= 10
	}
}

// productSpace is the space that Product builds. θ holds c by rows.
type productSpace struct {
	Axes      []*axisBasis `json:"axes"`
	WallAtoms int          `json:"wall_atoms,omitzero"` // Product.Width
}

// replanned places atoms for a site, keeping the levels of the groups that s has. The axes have no Mix yet.
func (s *productSpace) replanned(site Site) *productSpace {
	out := &productSpace{WallAtoms: s.WallAtoms}
	digits := min(max(-math.Log10(site.Tol), fewestDigits), mostDigits)
	for k, span := range site.Domain {
		var features Features
		var levels map[string]int
		if k < len(site.Axes) {
			features = site.Axes[k]
		}
		if k < len(s.Axes) {
			levels = s.Axes[k].Levels
		}
		out.Axes = append(out.Axes, planAxis(span, features, groupsFor(span, features, digits, s.WallAtoms), levels))
	}
	return out
}

// orthonormaliseWithin gives each axis its Mix, and reports whether the space then has at most maxParams.
func (s *productSpace) orthonormaliseWithin(maxParams int) bool {
	// Orthonormalising is costly, and drops only the dependent functions. A space is not tried if it would
	// have to shrink by more than this factor.
	const mostShrinking = 3
	raw := 1
	for _, a := range s.Axes {
		if a.rawSize() > maxAxisSize {
			return false
		}
		raw *= a.rawSize()
	}
	if raw > mostShrinking*maxParams {
		return false
	}
	for _, a := range s.Axes {
		a.orthonormalise()
	}
	return s.Params() <= maxParams
}

// Moved implements Adaptive.
func (s *productSpace) Moved(site Site) Space {
	moved := s.replanned(site)
	for k, a := range moved.Axes {
		old := s.Axes[k]
		a.Degree = old.Degree
		a.Centres, a.Widths = old.Centres, old.Widths
		a.Mix = old.Mix
	}
	return moved
}

func (s *productSpace) Params() int {
	n := 1
	for _, a := range s.Axes {
		n *= a.size()
	}
	return n
}

// Linear returns Params.
func (s *productSpace) Linear() int { return s.Params() }

// Edges implements Adaptive.
func (s *productSpace) Edges(axis int, perCell float64) mesh.Edges {
	return s.Axes[axis].edges(perCell)
}

func (s *productSpace) validate(dim int) error {
	if len(s.Axes) != dim || s.WallAtoms < 0 || s.WallAtoms > maxWallAtoms {
		return errors.New("the product's sizes do not match the domain")
	}
	for _, a := range s.Axes {
		if err := a.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (s *productSpace) design() Design { return Product{Width: s.WallAtoms} }
