package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// refineCell gives a marked cell what its indicator asks for, and reports whether it could. A cut that
// suits the cause of the error comes first. Otherwise each axis gets a higher degree, or is halved.
func (s *Solver) refineCell(node int, in *indicator, m *marking, singularities []Singularity) bool {
	c, mayCut := s.mesh.cells[node], s.options.Cells == 0
	axes := hp.MarkAxes([2]float64{in.along(0), in.along(1)}, m.threshold)
	if mayCut && (s.cutAtData(node, in, axes, m) || s.cutAtStretch(node, in, axes) || s.cutLayers(node, in, axes)) {
		return true
	}
	toHalve, raised := axes, false
	for k := range c.Box {
		excess := in.along(k) / m.cellTol
		hasNoOtherWay := !mayCut && c.degree[k] < s.degrees.Last
		if axes[k] && (s.degrees.ShouldRaise(c.degree[k], in.decay[k], excess) || hasNoOtherWay) {
			c.degree[k] = s.degrees.Raised(c.degree[k], in.decay[k], excess)
			toHalve[k], raised = false, true
		}
	}
	halved := mayCut && s.halve(node, in, toHalve, in.worst()/m.cellTol, singularities)
	if halved || raised {
		return true
	}
	for k, marked := range axes {
		c.stuck[k] = c.stuck[k] || marked
	}
	return false
}

// cutAtData cuts a cell along a line on which its data breaks, or toward a feature of the
// data that its Gauss points miss. It reports whether it did.
func (s *Solver) cutAtData(node int, in *indicator, axes [2]bool, m *marking) bool {
	const harmless = 1e-4 // of cellTol; the rounding of singular data has breaks too, and cuts there leave slivers
	o := in.oscillation
	if o == nil || in.worstOfData() < harmless*m.cellTol {
		return false
	}
	for k := range s.Dim() {
		if o.mean[k] != 0 && axes[k] && s.cutAtBreak(node, o, k) {
			return true
		}
	}
	if !o.isHidden() || in.worstOfData() <= m.threshold {
		return false
	}
	return s.gradeTowardFeature(node, o)
}

// cutAtBreak cuts a cell across an axis if the function of an oscillation jumps or kinks on such
// a line, and reports whether it did.
func (s *Solver) cutAtBreak(node int, o *oscillation, axis int) bool {
	const sameLine = 1e-9 // of the cell; a kink is found no more exactly
	at, found := o.breakLine(axis)
	if !found {
		return false
	}
	near := max(sameLine*s.mesh.cells[node].Box[axis].Len(), o.margin(axis))
	cut := s.mesh.addBreak(line{o.cell.Index, axis}, at, near)
	if s.mesh.split(node, axis, cut) == nil {
		return false
	}
	if o.isOnSide() {
		place := mesh.Point{o.box[0].Min, o.box[1].Min}
		place[axis] = at
		x, _ := o.cell.Map.At(place)
		s.align.boundaryBreaks = append(s.align.boundaryBreaks, x)
	}
	return true
}

// gradeTowardFeature halves a cell toward a hidden feature until the Gauss points can see it, and reports whether it cut.
func (s *Solver) gradeTowardFeature(node int, o *oscillation) bool {
	const (
		seenWidths = 8 // a cell of so many widths shows a feature to its Gauss points
		mostLevels = 8 // in one round, since the feature may prove harmless
	)
	thin := o.thinAxes()
	if thin[0] && thin[1] {
		s.noteSmallFeature(o)
	}
	last := s.mesh.grade(node, o.at, mostLevels, func(c mesh.Cell) (axes [2]bool) {
		for k, iv := range c.Box {
			axes[k] = thin[k] && iv.Len() > seenWidths*o.width[k]
		}
		return axes
	})
	return last != node
}

// cutAtStretch cuts a cell at both ends of a short stretch of its side where it misses what its
// neighbours show. At a corner, which a layer may just touch, it also cuts across. It reports whether it cut.
func (s *Solver) cutAtStretch(node int, in *indicator, axes [2]bool) bool {
	const (
		depth   = 2    // of the cut across, in lengths of the stretch
		deepest = 0.25 // of the cell
	)
	c, k := s.mesh.cells[node].Cell, in.stretchSide.Axis()
	if in.stretch.Len() == 0 || !axes[1-k] {
		return false
	}
	parts := s.mesh.splitAll([]int{node}, 1-k, in.stretch.Min)
	parts = s.mesh.splitAll(parts, 1-k, in.stretch.Max)
	if isAtCorner := len(parts) == 2; !isAtCorner {
		return len(parts) > 1
	}
	var at mesh.Point
	at[k], at[1-k] = c.Box.Wall(in.stretchSide), in.stretch.Mid()
	_, d := c.Map.At(at)
	thickness := depth * in.stretch.Len() * math.Hypot(d[0][1-k], d[1][1-k]) / math.Hypot(d[0][k], d[1][k])
	if thickness < deepest*c.Box[k].Len() {
		s.mesh.cutStrip(s.mesh.holding(parts, at), in.stretchSide, thickness)
	}
	return true
}

// cutLayers cuts a strip from a side of a cell at which u misses a layer, and reports whether it did.
func (s *Solver) cutLayers(node int, in *indicator, axes [2]bool) bool {
	for _, side := range s.mesh.cells[node].Box.Sides() {
		if in.layers[side] && axes[side.Axis()] && s.cutLayer(node, side) {
			return true
		}
	}
	return false
}

// cutLayer cuts from a cell the strip in which a layer on one of its sides dies away, if that
// strip is thin. It reports whether it did.
func (s *Solver) cutLayer(node int, side mesh.Side) bool {
	c := s.mesh.cells[node]
	thickness, isThin := hp.Strip(s.layerWidth(c.Cell, side), c.strips[side], c.Box[side.Axis()].Len(), s.tol)
	if !isThin {
		return false
	}
	parts := s.mesh.cutStrip(node, side, thickness)
	if parts == nil {
		return false
	}
	rest := parts[1-side%2]
	s.mesh.cells[rest].strips[side] = thickness
	return true
}

// layerWidth returns the median width, in the patch's parameter, of a layer on a side of a cell.
func (p *problem) layerWidth(c mesh.Cell, side mesh.Side) float64 {
	k, margin := side.Axis(), wholeOf(c).inset(side.Axis())
	var widths []float64
	for _, t := range []float64{-0.9, -0.5, 0.1, 0.5, 0.9} { // not at 0, where a symmetric flow may stand still
		s := c.Parameters(mesh.Point{t, t})
		s[k] = c.Box.Wall(side) - side.Outward()*margin
		at, d := c.Map.At(s)
		gradient := d.Gradients()[k]
		widths = append(widths, gradient.Norm()*p.LayerWidth(at, gradient.Times(side.Outward()/gradient.Norm())))
	}
	slices.Sort(widths)
	if median := widths[len(widths)/2]; median > 0 {
		return median
	}
	return math.Inf(1) // without flow or reaction, or where they are not finite
}

// halve halves a cell across the axes, and reports whether it could. If the error lies at the same edge or
// corner as that of its parent, it grades toward there by several levels, and so it does at a singular point.
func (s *Solver) halve(node int, in *indicator, axes [2]bool, excess float64, singularities []Singularity) bool {
	c := s.mesh.cells[node]
	var toward [2]int
	isConcentrated := true
	for k, halved := range axes {
		if halved {
			toward[k] = in.toward[k]
			isConcentrated = isConcentrated && toward[k] != 0
		}
	}
	levels := 1
	if isConcentrated && toward == c.toward {
		levels = hp.RepeatedLevels(c.levels, excess)
	}
	target := mesh.Point{float64(in.toward[0]), float64(in.toward[1])} // in ξ
	choose := func(mesh.Cell) [2]bool { return axes }
	corners := c.Corners()
	for _, point := range singularities {
		if i := slices.Index(corners[:], point.At); i >= 0 && axes != [2]bool{} {
			target, choose = mesh.CornerPlaces[i], longAxes
			levels = hp.MostLevels(excess)
		}
	}
	last := s.mesh.grade(node, c.Parameters(target), levels, choose)
	if last == node {
		return false
	}
	if s.Dim() == 2 {
		s.noteVertex(c.Cell, corners[in.steepest], excess)
	}
	if isConcentrated {
		s.mesh.cells[last].toward, s.mesh.cells[last].levels = toward, levels
	}
	return true
}
