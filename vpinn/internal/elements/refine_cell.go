package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// refine refines the cells whose indicators are near the worst and above aim, the worst
// first, as far as the budget goes. It reports whether it changed any.
func (s *Solver) refine(st *state, aim float64) (changed bool) {
	indicators, jumps := st.indicators, st.singularities
	// Errors far below the worst may be its echo. Cells a little below the aim are refined
	// too, or each would take a round of its own later.
	const ofWorst, ofAim = 0.05, 0.5
	// A round that would refine less than one cell in so many also raises the degrees that are sure to be needed.
	const fewCells = 25
	leaves := s.mesh.Leaves()
	order, unresolved := make([]int, len(leaves)), 0.0
	for i, leaf := range leaves {
		order[i] = i
		for k, stuck := range s.mesh.cells[leaf].stuck {
			if stuck {
				indicators[i].error[k], indicators[i].dataError[k] = 0, 0
			}
		}
		unresolved = max(unresolved, num.Largest(indicators[i].dataError[:]))
	}
	for i := range indicators { // what unresolved data does to u is no reason to refine
		if in := &indicators[i]; max(in.error[0], in.error[1]) < unresolved {
			in.error = [2]float64{}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(indicators[b].worst(), indicators[a].worst()) })
	budget, bar, isCreeping := s.budget(), 0.0, false
	for _, i := range order {
		in, before, nodes := &indicators[i], s.mesh.cells[leaves[i]], s.mesh.Nodes()
		if !changed { // the worst that can be refined sets the bar
			if !(in.worst() > aim) {
				break
			}
			bar = max(ofAim*aim, ofWorst*in.worst())
			isCreeping = indicators[order[len(order)/fewCells]].worst() <= bar
		}
		if !(in.worst() > bar || isCreeping && in.worst() > aim) {
			break
		}
		if s.limit = budget.exceeded(); s.limit != "" {
			break
		}
		budget.add(before, -1)
		if isCreeping {
			changed = s.raiseDegrees(leaves[i], in, aim) || changed
		}
		if in.worst() > bar {
			changed = s.refineCell(leaves[i], in, bar, aim, jumps) || changed
		}
		budget.add(s.mesh.cells[leaves[i]], 1)
		for _, part := range s.mesh.cells[nodes:] {
			if part != nil {
				u, _ := st.of(st.u, i)
				s.lowerDegrees(part, &polynomial{before.Box, st.elements[i].view(u)}, aim)
			}
			budget.add(part, 1)
		}
	}
	if s.limit == "" {
		s.gradeVertices(isCreeping)
	}
	if isCreeping && changed && s.limit == "" && !s.Atlas.IsBox() {
		s.mesh.evenOutStrips()
	}
	return changed
}

// refineCell gives a cell what its indicator asks for, and reports whether it could.
func (s *Solver) refineCell(node int, in *indicator, bar, aim float64, jumps []Jump) bool {
	const alike = 0.2 // an axis with this share of the other's error is refined with it
	c := s.mesh.cells[node]
	var wanted [2]bool
	for k := range c.Box {
		wanted[k] = in.along(k) > max(bar, alike*in.worst())
	}
	mayCut, degree := s.options.Cells == 0, c.degree
	if mayCut && (s.cutAtData(node, in, wanted, bar, aim) || s.cutSpot(node, in, wanted) || s.cutLayers(node, in, wanted)) {
		return true
	}
	halve := wanted
	for k := range c.Box {
		if room := s.degrees.last - c.degree[k]; wanted[k] && room > 0 && (isSmooth(in.decay[k], room, in.along(k)/aim) || !mayCut) {
			c.degree[k], halve[k] = s.raised(c.degree[k], in.decay[k], in.along(k)/aim), false
		}
	}
	if mayCut && s.halve(node, in, halve, in.worst()/aim, jumps) || c.degree != degree {
		return true
	}
	for k, w := range wanted {
		c.stuck[k] = c.stuck[k] || w
	}
	return false
}

// cutAtData cuts a cell along a line on which its data breaks, or toward a feature of the
// data that its Gauss points miss. It reports whether it did.
func (s *Solver) cutAtData(node int, in *indicator, wanted [2]bool, bar, aim float64) bool {
	const (
		harmless   = 1e-4 // of the aim; the rounding of singular data has breaks too, and cuts there leave slivers
		sameLine   = 1e-9 // of the cell; a kink is found no more exactly
		seenWidths = 8    // a cell of so many widths shows a feature to its Gauss points
		mostLevels = 8    // in one round, since the feature may prove harmless
	)
	g, m := in.oscillation, s.mesh
	if g == nil || max(in.dataError[0], in.dataError[1]) < harmless*aim {
		return false
	}
	for k, iv := range m.cells[node].Box {
		if g.mean[k] == 0 || !wanted[k] {
			continue
		}
		if at, found := g.breakLine(k); found && m.split(node, k, m.addBreak(line{g.cell.Index, k}, at, max(sameLine*iv.Len(), g.margin(k)))) != nil {
			if place := (mesh.Point{g.box[0].Min, g.box[1].Min}); g.isOnSide() {
				place[k] = at
				x, _ := g.cell.Map.At(place)
				s.marks = append(s.marks, x)
			}
			return true
		}
	}
	if g.width == [2]float64{} || max(in.dataError[0], in.dataError[1]) <= bar {
		return false
	}
	thin := g.thinAxes()
	if thin[0] && thin[1] {
		s.noteSpot(g)
	}
	return node != m.grade(node, g.at, mostLevels, func(c mesh.Cell) (axes [2]bool) {
		for k, iv := range c.Box {
			axes[k] = thin[k] && iv.Len() > seenWidths*g.width[k]
		}
		return axes
	})
}

// cutSpot cuts a cell at both ends of a short stretch of its side where it misses what its
// neighbours show. At a corner, which a layer may just touch, it also cuts across. It reports whether it cut.
func (s *Solver) cutSpot(node int, in *indicator, wanted [2]bool) bool {
	const depth, deepest = 2, 0.25 // of the cut across, in lengths of the stretch; as a share of the cell
	c, k := s.mesh.cells[node].Cell, in.spotSide.Axis()
	if in.spot.Len() == 0 || !wanted[1-k] {
		return false
	}
	parts := s.mesh.splitAll(s.mesh.splitAll([]int{node}, 1-k, in.spot.Min), 1-k, in.spot.Max)
	if len(parts) != 2 {
		return len(parts) > 1
	}
	var at mesh.Point
	at[k], at[1-k] = c.Box.Wall(in.spotSide), in.spot.Mid()
	_, d := c.Map.At(at)
	thickness := depth * in.spot.Len() * math.Hypot(d[0][1-k], d[1][1-k]) / math.Hypot(d[0][k], d[1][k])
	if thickness < deepest*c.Box[k].Len() {
		near, far := at[k]-in.spotSide.Outward()*thickness, at[k]-in.spotSide.Outward()*2*thickness
		corner := slices.IndexFunc(parts, func(part int) bool { return s.mesh.cells[part].Box.Contains(at[:]...) })
		s.mesh.split(parts[corner], k, dyadic(c, k, mesh.Interval{Min: min(near, far), Max: max(near, far)}))
	}
	return true
}

// cutLayers cuts a strip from a side of a cell at which u misses a layer, and reports whether it did.
func (s *Solver) cutLayers(node int, in *indicator, wanted [2]bool) bool {
	for _, side := range s.mesh.cells[node].Box.Sides() {
		if in.layers[side] && wanted[side.Axis()] && s.cutLayer(s.mesh, node, side, s.tol) != nil {
			return true
		}
	}
	return false
}

// halve halves a cell across the axes, and reports whether it could. If the error lies at
// the same edge or corner as that of its parent, it grades toward there, by twice as many
// levels as before.
func (s *Solver) halve(node int, in *indicator, axes [2]bool, gain float64, jumps []Jump) bool {
	c, levels := s.mesh.cells[node], 1
	target, choose := in.target(c.Cell), func(mesh.Cell) [2]bool { return axes }
	toward, concentrated := [2]int{}, true
	for k, halved := range axes {
		if halved {
			toward[k], concentrated = in.toward[k], concentrated && in.toward[k] != 0
		}
	}
	most := levelsFor(gain)
	if concentrated && toward == c.toward {
		levels = min(max(2*c.levels, 1), most)
	}
	corners := c.Corners()
	for _, jump := range jumps {
		if i := slices.Index(corners[:], jump.At); i >= 0 && axes != [2]bool{} {
			target, choose = c.Parameters(mesh.CornerPlaces[i]), longAxes
			levels = most
		}
	}
	last := s.mesh.grade(node, target, levels, choose)
	if last != node && s.Dim() == 2 {
		s.noteVertex(c.Cell, corners[in.steepest], gain)
	}
	if last != node && concentrated {
		s.mesh.cells[last].toward, s.mesh.cells[last].levels = toward, levels
	}
	return last != node
}

// levelsFor returns the most levels by which to grade in one round. A level is taken to gain
// at most a factor of 4 of the wanted gain.
func levelsFor(gain float64) int {
	const most = 8
	return int(min(max(math.Log2(gain)/2, 1), most))
}
