package formula

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// maxProbeWork bounds the instructions that one call evaluates, to some tens of
// milliseconds. It serves a sum of 250 bells.
const maxProbeWork = 4 << 20

// Probes returns a function that calls visit with points of the box
// [lo[0], hi[0]] × [lo[1], hi[1]] at which the formulas may differ most from what
// a few samples show. It is deterministic and safe for concurrent use. An axis
// may have no length (a side of a cell; y in one dimension).
//
// One pass of interval arithmetic tells which features are sharp on the box (sharp_features.go),
// and each of those is searched by itself (sharp_search.go), the shortest formula
// first, until maxProbeWork is spent. A point may lie on the edge of the box, on
// a jump, or where a formula is not finite.
//
// Of a formula p + q·u, both p and q are searched. In any other formula u is that of the chart.
func Probes(formulas ...Expr) func(c Chart, lo, hi [2]float64, visit func(s0, s1 float64)) {
	code := compileFeatures(formulas)
	if !code.hasFeatures {
		return func(_ Chart, _, _ [2]float64, _ func(s0, s1 float64)) {}
	}
	pool := sync.Pool{New: func() any { return newProber(code) }}
	return func(c Chart, lo, hi [2]float64, visit func(s0, s1 float64)) {
		p := pool.Get().(*prober)
		defer pool.Put(p)
		for _, at := range p.probe(c, box{lo, hi}) {
			visit(at[0], at[1])
		}
	}
}

// prober lists the features that are sharp on a box, and has each searched. It is the memory of one call.
type prober struct {
	eval      *evaluator
	search    *search
	marks     []mark // by slot
	sharp     []feature
	products  []dampedProduct
	oneSigned featureSet // the branches that were searched, and whose g keeps its sign
}

// featureSet has one bit for each sharp inner value.
type featureSet uint64

// laterFeatures is the bit that all after the 63rd share.
const laterFeatures featureSet = 1 << 63

// mark is what a call knows of a slot.
type mark struct {
	sources featureSet // the sharp values on which the slot depends
	own     featureSet // the slot's own bit, if it is a sharp value
	kinds   uint8      // one bit for each kind of feature that found it sharp
}

// dampedProduct is a product of a sharp factor and a smooth one that nearly vanishes somewhere.
type dampedProduct struct {
	product, sharp int32   // slots
	smoothMax      float64 // bounds the magnitude of the smooth factor
}

func newProber(code featureCode) *prober {
	eval := newEvaluator(code)
	return &prober{eval: eval, search: newSearch(eval), marks: make([]mark, len(code.code))}
}

// probe returns the points of a box. They last until the next call.
func (p *prober) probe(c Chart, b box) [][2]float64 {
	p.eval.setChart(c, b)
	p.search.reset(b)
	p.oneSigned = 0
	p.findSharp(b)
	size := p.eval.size
	slices.SortStableFunc(p.sharp, func(f, g feature) int { return cmp.Compare(size[f.slot], size[g.slot]) })
	for _, f := range p.sharp {
		p.searchFeature(f)
	}
	p.searchDampedProducts()
	return p.search.points
}

// searchFeature adds the points of one feature, if any work is left.
func (p *prober) searchFeature(f feature) {
	if p.search.work <= 0 {
		return
	}
	p.search.begin(f)
	for _, sign := range [...]float64{1, -1} {
		isReached := p.search.addExtreme(sign, mayBeWedge(p.marks[f.slot].sources, p.oneSigned))
		if !isReached && f.kind == branch {
			p.oneSigned |= p.marks[f.slot].own &^ laterFeatures
		}
	}
}

// mayBeWedge reports whether a value depends on several sharp ones, each of which takes both signs.
// The set on which it is large may then be a thin wedge between their zeros.
func mayBeWedge(sources, oneSigned featureSet) bool {
	return sources&oneSigned == 0 && (bits.OnesCount64(uint64(sources)) > 1 || sources == laterFeatures)
}

// searchDampedProducts searches each product whose smooth factor is small wherever the sharp one was
// found large. The search of that factor stopped at one peak, and the product may be large at another.
func (p *prober) searchDampedProducts() {
	const mostPoints = 64 // at which all the code is evaluated, to keep that cheap
	if len(p.products) == 0 {
		return
	}
	e := p.eval
	e.followsU = e.chart.U != nil
	largest := make([]struct{ sharp, product float64 }, len(p.products))
	for _, at := range p.search.points[:min(len(p.search.points), mostPoints)] {
		e.setPoint(at)
		for slot, in := range e.code {
			if in.varies() {
				e.evaluate(int32(slot))
			}
		}
		for i, d := range p.products {
			largest[i].sharp = max(largest[i].sharp, math.Abs(e.values[d.sharp]))
			largest[i].product = max(largest[i].product, math.Abs(e.values[d.product]))
		}
		p.search.work -= len(e.code)
	}
	for i, d := range p.products {
		if sharpRatio*largest[i].product < largest[i].sharp*d.smoothMax {
			p.searchFeature(feature{overlap, d.product})
		}
	}
}

// findSharp lists the features that are sharp on the box, and the damped products.
func (p *prober) findSharp(b box) {
	e := p.eval
	p.sharp = p.sharp[:0]
	p.products = p.products[:0]
	clear(p.marks)
	e.setBox(b)
	for i := range e.code {
		if !e.code[i].varies() {
			continue
		}
		e.enclose(int32(i))
		if e.bounds[i].lo != e.bounds[i].hi {
			p.markSlot(int32(i))
		}
	}
}

// markSlot lists the sharp features of a slot that varies on the box, and sets its sources.
func (p *prober) markSlot(slot int32) {
	e := p.eval
	in := &e.code[slot]
	// Unused operands are slot 0, which has no sources.
	first := p.marks[in.args[0]].sources
	rest := p.marks[in.args[1]].sources | p.marks[in.args[2]].sources
	// A sum of steps can equal a threshold on a whole region without crossing it.
	comparesSteps := in.op.compares() && first|rest != 0
	var own featureSet
	for _, f := range in.features {
		if f.kind != noFeature && (comparesSteps || f.kind.sharp(e.bounds[f.slot].interval)) {
			own |= p.list(f)
		}
	}
	if in.op == opDiv { // the second factor is 1/b
		rest |= own
	}
	if in.op.multiplies() && in.args[0] != in.args[1] && independent(first, rest) {
		p.list(feature{overlap, slot})
	}
	// A derivative has many damped products, and its peaks are those of its formula, so only written ones count.
	if in.op == opMul && (first == 0) != (rest == 0) && int(slot) < e.written {
		sharp, smooth := in.args[0], in.args[1]
		if first == 0 {
			sharp, smooth = smooth, sharp
		}
		if pole.sharp(e.bounds[smooth].interval) {
			p.products = append(p.products, dampedProduct{slot, sharp, e.bounds[smooth].abs().hi})
		}
	}
	p.marks[slot].sources = first | rest | own
}

// multiplies reports whether one operand can switch another off.
func (o op) multiplies() bool {
	return o == opMul || o == opDiv || o == opMin || o == opMax || o == opWhere
}

// independent reports whether each of two factors has a source that the other
// lacks. Those of tanh g · sech² g do not, and the search of g serves both.
func independent(a, b featureSet) bool {
	return a&^b != 0 && b&^a != 0 || a&b&laterFeatures != 0
}

// list adds a feature to the sharp ones, once, and returns the bit of its inner value.
func (p *prober) list(f feature) featureSet {
	m := &p.marks[f.slot]
	if o := p.eval.code[f.slot].op; f.kind == pole && (o == opHypot || o == opSqrt) && m.sources != 0 {
		m.own = m.sources // a root vanishes with its argument, so it is no new source
	} else if m.own == 0 {
		m.own = 1 << min(len(p.sharp), 63)
	}
	if m.kinds&(1<<f.kind) == 0 {
		m.kinds |= 1 << f.kind
		p.sharp = append(p.sharp, f)
	}
	return m.own
}
