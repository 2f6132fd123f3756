package trial

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// levelLines is a polynomial φ whose level lines run along a site's fronts.
type levelLines struct {
	degree       int
	coefficients []float64 // without the constant
	values       []float64 // φ at the fronts, sorted
	width        float64   // their median width, in φ
}

// levelLinesOf fits φ to the fronts of the first source that allows it. Those of the data come first,
// because a steep source can cancel the layer that the flow brings in.
func levelLinesOf(site Site) (levelLines, bool) {
	for _, source := range []FrontSource{FromData, FromFlow, FromCurvedWall} {
		fronts := slices.DeleteFunc(slices.Clone(site.Fronts), func(f Front) bool { return f.Source != source })
		if level, ok := fitLevelLines(site.Domain, fronts); ok {
			return level, true
		}
	}
	return levelLines{}, false
}

// fitLevelLines finds a φ of low degree whose gradient is nearly normal to the
// fronts, and which is nearly constant along each chain of them.
func fitLevelLines(domain mesh.Box, fronts []Front) (levelLines, bool) {
	size := math.Sqrt(domain.Measure())
	fronts = withoutOutliers(thinFronts(fronts, size))
	if len(fronts) == 0 {
		return levelLines{}, false
	}
	fit := levelFit{fronts: fronts, chain: linkFronts(fronts), size: size}
	var x, y []float64
	for _, f := range fronts {
		x = append(x, f.At[0])
		y = append(y, f.At[1])
	}
	fit.table.fill(domain, maxLevelDegree, mesh.Scatter(x, y))
	degree, ok := chooseLevelDegree(func(degree int) float64 {
		_, misfit := fit.solve(degree)
		return misfit
	})
	if !ok {
		return levelLines{}, false
	}
	level := fit.levelLines(degree)
	return level, level.width > 0
}

// chooseLevelDegree returns the lowest degree that fits well or, if none does, the last that was clearly better
// than those below it. The fronts are noisy, and a high degree would follow the noise. Misfits are in standard errors.
func chooseLevelDegree(misfitOf func(degree int) float64) (best int, ok bool) {
	const (
		good, tolerable = 0.7, 3
		clearlyBetter   = 1.3
	)
	least := math.Inf(1)
	for degree := 1; degree < maxLevelDegree && least > good; degree++ {
		if misfit := misfitOf(degree); misfit < least/clearlyBetter {
			best, least = degree, misfit
		}
	}
	return best, least < tolerable
}

// The standard errors that weigh the three conditions at a front.
const (
	angleError = 0.06 // of its normal, in radians
	placeError = 2.5  // of its place, in widths
	slopeError = 0.5  // of |∇φ|, relative. It is loose, since this condition only keeps φ from being constant
)

// levelFit is the least-squares problem for φ. At each front it asks for ∇φ to have the normal's direction,
// for φ to equal its mean on the front's chain, and for |∇φ| = 1/size.
type levelFit struct {
	fronts []Front
	chain  []int
	size   float64         // of the domain
	table  polynomialTable // at the fronts
}

// conditions returns the transposed system: a row for each polynomial but the constant, and one for the right-hand
// side. With m fronts, the first m columns are the angles, the next m the places, and the last m the slopes.
func (fit *levelFit) conditions(degree int) Matrix {
	jets := fit.table.rows(1, polynomials(degree))
	n, m := jets[0].Rows, len(fit.fronts)
	rows := kernel.NewMatrix(n+1, 3*m)
	for i := range n {
		sums, counts := make([]float64, m), make([]float64, m) // by chain
		for p, c := range fit.chain {
			sums[c] += jets[0].At(i, p)
			counts[c]++
		}
		for p, f := range fit.fronts {
			dx, dy := jets[1].At(i, p)*fit.size, jets[2].At(i, p)*fit.size
			mean := sums[fit.chain[p]] / counts[fit.chain[p]]
			rows.Set(i, p, (dx*f.Normal[1]-dy*f.Normal[0])/angleError)
			rows.Set(i, m+p, (jets[0].At(i, p)-mean)*fit.size/(placeError*f.Width))
			rows.Set(i, 2*m+p, (dx*f.Normal[0]+dy*f.Normal[1])/slopeError)
			rows.Set(n, 2*m+p, 1/slopeError)
		}
	}
	return rows
}

// solve returns the φ of a degree, by iteratively reweighted least squares, and the misfit that a quarter of the
// fronts exceed. A front's misfit is that of its angle and its place, relative to the slope that φ has there.
func (fit *levelFit) solve(degree int) (coefficients []float64, misfit float64) {
	const (
		passes   = 3
		tikhonov = 1 // fronts along one line do not determine φ away from it
	)
	rows := fit.conditions(degree)
	n, m := rows.Rows-1, len(fit.fronts)
	misfits := make([]float64, m)
	fitted := make([]float64, 3*m)
	weighted := kernel.NewMatrix(n+1, 3*m)
	for range passes {
		for i := range rows.Rows {
			for p, v := range rows.Row(i) {
				weighted.Set(i, p, v/robustDivisor(misfits[p%m]))
			}
		}
		triangle := kernel.NewMatrix(n+1, n)
		for i := range n {
			triangle.Set(i, i, tikhonov)
		}
		kernel.FoldLQ(1, triangle, weighted)
		coefficients = triangle.Row(n)
		kernel.SolveLowerT(triangle.Slice(0, n, 0, n), coefficients)
		kernel.TMulVec(fitted, rows.Slice(0, n, 0, 3*m), coefficients)
		for p := range misfits {
			slope := max(fitted[2*m+p]*slopeError, 1e-100) // a φ that falls along the normal fits very badly
			misfits[p] = math.Hypot(fitted[p], fitted[m+p]) / slope
		}
	}
	slices.Sort(misfits)
	return coefficients, misfits[3*m/4]
}

// robustDivisor divides the conditions of a front that had a misfit in the last pass. It is that of the Cauchy loss
// with a scale of two standard errors, but bounded, so that a front can come back after a poor first pass.
func robustDivisor(misfit float64) float64 {
	const scale, most = 2, 4
	return math.Hypot(1, min(misfit/scale, most))
}

// levelLines returns the φ of a degree, with its values and widths at the fronts.
func (fit *levelFit) levelLines(degree int) levelLines {
	coefficients, _ := fit.solve(degree)
	jets := fit.table.rows(1, polynomials(degree))
	phi := kernel.NewMatrix(3, len(fit.fronts)) // φ, ∂x and ∂y
	for c := range phi.Rows {
		kernel.TMulVec(phi.Row(c), jets[c], coefficients)
	}
	widths := make([]float64, len(fit.fronts))
	for p, f := range fit.fronts {
		widths[p] = f.Width * math.Hypot(phi.At(1, p), phi.At(2, p))
	}
	slices.Sort(widths)
	slices.Sort(phi.Row(0))
	return levelLines{degree: degree, coefficients: coefficients, values: phi.Row(0), width: widths[len(widths)/2]}
}
