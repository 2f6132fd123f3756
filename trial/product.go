package trial

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Product is the space Σ cᵢⱼ φᵢ(x) ψⱼ(y). Each axis has Legendre polynomials, and
// integrated Cauchy atoms at its features. It holds layers along the axes at any
// width, and all its parameters are linear.
type Product struct {
	// Width, if not zero, fixes the number of atoms at each boundary layer.
	Width int
}

// maxWallAtoms is far beyond the dozen atoms that reach rounding error.
const maxWallAtoms = 200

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
	empty := &productSpace{WallAtoms: p.Width}
	for ; ; site.Tol *= 10 { // many layers may not all start at full size
		space := empty.replanned(site)
		if p.Width > 0 && !slices.ContainsFunc(space.Axes, func(a *axisBasis) bool { return len(a.features.Walls) > 0 }) {
			return nil, nil, errors.New("the width of product counts the atoms of a boundary layer, and this problem has none; leave it out")
		}
		if !space.tooLarge(site.MaxParams) && space.orthonormalised().Params() <= site.MaxParams {
			return space, make([]float64, space.Params()), nil
		}
		if !(0 < site.Tol && site.Tol < 1e-3) {
			return nil, nil, ErrTooLarge
		}
	}
}

// productSpace is a built Product. θ holds c by rows.
type productSpace struct {
	Axes      []*axisBasis `json:"axes"`
	WallAtoms int          `json:"wall_atoms,omitzero"`
}

// replanned places atoms for a site, keeping the levels of the groups that s has.
func (s *productSpace) replanned(site Site) *productSpace {
	out := &productSpace{WallAtoms: s.WallAtoms}
	digits := min(max(-math.Log10(site.Tol), 3), 12)
	for k, span := range site.Domain {
		var features Features
		var levels map[string]int
		if k < len(site.Axes) {
			features = site.Axes[k]
		}
		if k < len(s.Axes) {
			levels = s.Axes[k].Levels
		}
		groups := groupsFor(span, features, digits)
		for w := 1; w <= len(features.Walls) && s.WallAtoms > 0; w++ {
			groups[w].start, groups[w].step = s.WallAtoms, 0
		}
		out.Axes = append(out.Axes, planAxis(span, features, groups, levels))
	}
	return out
}

func (s *productSpace) orthonormalised() *productSpace {
	for _, a := range s.Axes {
		if a.Mix == nil {
			a.orthonormalise()
		}
	}
	return s
}

// Moved implements Adaptive.
func (s *productSpace) Moved(site Site) Space {
	moved := s.replanned(site)
	for k, a := range moved.Axes {
		old := s.Axes[k]
		a.Degree, a.Centres, a.Widths, a.Mix = old.Degree, old.Centres, old.Widths, old.Mix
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
