package training

import "github.com/hpvpinn/hpvpinn/internal/num"

const (
	// maxBytes limits the memory of a training, as checkMemory counts it.
	maxBytes = 1.25 * (1 << 30)
	// maxAdaptiveParams limits a space that is enriched: its solve then takes a few seconds.
	maxAdaptiveParams = 6400
	// maxGrownParams limits a space that grows, and needs many such solves.
	maxGrownParams = maxAdaptiveParams / 2
)

// CheckSizes refuses sizes that need too much memory even on the least mesh, for a space of so many parameters. dim counts the time.
func (p *Plan) CheckSizes(dim, params int) error {
	const leastQuad = 4 // that any default gives
	return p.checkMemory(dim, num.Power(max(p.Cells, 1), dim), max(p.Quad, p.Tests, leastQuad), p.Tests, params)
}

// checkMemory refuses a mesh and a space that together need more than maxBytes.
func (p *Plan) checkMemory(dim int, cells float64, quad, tests, params int) error {
	// These count float64 values, roughly.
	const (
		perPoint, perCell = 16, 100
		testTables        = 3   // besides one for each thread; each has the tests at a cell's points
		vectors           = 200 // of the parameters, in an optimiser that forms no Jacobian
		chunkColumns      = 800 // of the Jacobian, besides a cell's for each thread
		// The same number of threads is counted on every machine, because the limit also ends refinement.
		threads = 8
	)
	n, cellPoints := float64(params), num.Power(quad, dim)
	points := cells*cellPoints + float64(p.Rows.Points+p.Rows.BoundaryPoints)
	onMesh := 8 * (perPoint*points + perCell*cells + (testTables+threads)*cellPoints*num.Power(tests, dim))
	onSpace := 8 * vectors * n
	if p.gaussNewton { // JᵀJ and its factor
		onSpace = 8 * (2*n*n + n*(chunkColumns+threads*cellPoints))
	}
	switch need := onMesh + onSpace; {
	case need <= maxBytes:
		return nil
	case onSpace <= onMesh:
		return TooLarge("cells", need, maxBytes, "lower cells, quad or tests")
	case p.gaussNewton:
		return TooLarge("width", need, maxBytes, "lower width or depth, or use optimizer adam or lbfgs, which need less")
	default:
		return TooLarge("width", need, maxBytes, "lower width or depth")
	}
}

// TooLarge returns the fault of a setting that needs more bytes than a limit.
func TooLarge(key string, bytes, limit float64, fix string) error {
	return faultf(key, "these sizes need about %.3g GB, and the limit is %.3g GB; %s", bytes/(1<<30), limit/(1<<30), fix)
}
