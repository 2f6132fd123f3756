package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// The largest networks that are built or loaded. They are far beyond what can be trained here,
// and keep a mistyped size or a damaged file from exhausting the memory.
const (
	maxNetworkWidth  = 1 << 14
	maxNetworkDepth  = 256
	maxNetworkParams = 1 << 22
)

// saturate converts a count that was formed in floating point so as not to overflow.
func saturate(count float64) int {
	if count >= math.MaxInt {
		return math.MaxInt
	}
	return int(max(count, 0))
}

// agrees reports whether a size that a design gives is zero, which leaves it open, or equals that of a built space.
func agrees(given, built int) bool { return given == 0 || given == built }

// checkCount checks that a count is from 1 to a limit.
func checkCount(what string, count, limit int) error {
	if count < 1 || count > limit {
		return fmt.Errorf("%s must be from 1 to %d, not %d", what, limit, count)
	}
	return nil
}

func checkNetworkSize(width, depth, params int) error {
	return cmp.Or(checkCount("width", width, maxNetworkWidth), checkCount("depth", depth, maxNetworkDepth),
		checkCount("the number of parameters", params, maxNetworkParams))
}

// checkStartScale checks a design's Scale, where zero means the default.
func checkStartScale(scale float64) error {
	const least, most = 1e-15, 1e6
	if scale != 0 && !(least <= scale && scale <= most) {
		return fmt.Errorf("scale must be from %g to %g, not %g", least, most, scale)
	}
	return nil
}

// checkNetworkDomain checks that a box has dim sides of finite, positive length.
func checkNetworkDomain(domain mesh.Box, dim int) error {
	if dim < 1 || dim > timeAxis+1 {
		return fmt.Errorf("the domain must have 1 or 2 dimensions, or 2 and the time, not %d", dim)
	}
	if len(domain) != dim {
		return fmt.Errorf("the domain has %d dimensions, not %d", len(domain), dim)
	}
	for _, iv := range domain {
		if !(iv.Len() > 0) || math.IsInf(iv.Len(), 0) {
			return fmt.Errorf("the interval [%g, %g] has no finite, positive length", iv.Min, iv.Max)
		}
	}
	return nil
}

// checkSteady refuses the time as a third axis, for a space that does not take it.
func checkSteady(dim int) error {
	if dim > timeAxis {
		return fmt.Errorf("the domain must have 1 or 2 dimensions, not %d", dim)
	}
	return nil
}

// checkVectors checks that each vector has dim finite components.
func checkVectors(what string, dim int, vectors ...[]float64) error {
	for _, v := range vectors {
		if len(v) != dim {
			return fmt.Errorf("%s has %d components, not %d", what, len(v), dim)
		}
		if !num.Finite(num.Largest(v)) {
			return fmt.Errorf("%s is not finite: %v", what, v)
		}
	}
	return nil
}

// checkNetworkSite checks the parts of a site from which a network starts.
func checkNetworkSite(site Site) error {
	dim := len(site.Domain)
	if err := checkNetworkDomain(site.Domain, dim); err != nil {
		return err
	}
	if site.Rand == nil {
		return errors.New("the site has no source of random numbers")
	}
	for _, front := range site.Fronts {
		if err := checkVectors("a front's point or normal", dim, front.At, front.Normal); err != nil {
			return err
		}
		if _, width := front.inUnitBox(site.Domain); !(width > 0) || math.IsInf(width, 0) {
			return fmt.Errorf("the front at %v needs a normal and a finite, positive width", front.At)
		}
	}
	return nil
}
