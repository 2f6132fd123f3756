package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// bandEntry is a cell that the flow enters with u in a band, which the solution leaves far too soon. From that
// start, each round would follow u through the band by only the band's own width. So Newton's method gets a better one.
type bandEntry struct {
	cell   mesh.Cell
	inflow mesh.Side
	u      float64
	length float64 // in the parameter across that side, over which u surely stays in the band
}

// newBandEntry returns that of a band, or nil if the band touches no side through which the flow enters.
func newBandEntry(o *oscillation, flow mesh.Point, u, delay float64) *bandEntry {
	const touching, sure = 2, 0.4 // in widths, which are good to about a factor of two
	for _, side := range o.cell.Box.Sides() {
		k := side.Axis()
		_, normal := o.cell.OnSide(side, o.at[1-k])
		if o.thinAxes()[k] && math.Abs(o.at[k]-o.cell.Box.Wall(side)) < touching*o.width[k] && flow.Dot(normal) < 0 {
			return &bandEntry{o.cell, side, u, sure * delay * o.width[k]}
		}
	}
	return nil
}

// bandEntries returns those that the search of the data has found.
func (sys *system) bandEntries() (entries []*bandEntry) {
	for _, e := range sys.elements {
		entries = appendEntries(entries, e.oscillations)
		for _, f := range e.faces {
			if f.boundary != nil {
				entries = appendEntries(entries, f.boundary.oscillations)
			}
		}
	}
	return entries
}

func appendEntries(entries []*bandEntry, oscillations []oscillation) []*bandEntry {
	for i := range oscillations {
		if entry := oscillations[i].bandEntry; entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// startInBands starts u in the band, over the length of each entry whose cell has been refined. It uses the
// entries up. It returns the way back to the former starts, or nil if none changed.
func (s *Solver) startInBands() (restore func()) {
	levels := map[*cell]float64{}
	for _, entry := range s.bandEntries {
		for _, c := range s.mesh.cutOff(entry) {
			levels[c] = entry.u
		}
	}
	s.bandEntries = nil
	if len(levels) == 0 {
		return nil
	}
	eq, starts := s.Equation, map[*cell]*polynomial{}
	for _, leaf := range s.mesh.Leaves() {
		c := s.mesh.cells[leaf]
		starts[c] = c.states[0]
		if u, found := levels[c]; found {
			c.states[0] = &polynomial{c.Box, kernel.View(1, 1, []float64{u - s.offset})}
		}
	}
	return func() {
		s.Equation = eq
		for c, start := range starts {
			c.states[0] = start
		}
	}
}

// cutOff cuts the parts of an entry's cell at the end of its length, and returns those before
// that end. A cell that is still whole stays so.
func (m *partition) cutOff(entry *bandEntry) (cells []*cell) {
	k, outward := entry.inflow.Axis(), entry.inflow.Outward()
	end := entry.cell.Box.Wall(entry.inflow) - outward*entry.length
	for _, leaf := range m.Leaves() {
		c := m.cells[leaf]
		if c.Patch != entry.cell.Patch || !entry.cell.Box.Contains(c.Box.Mid()...) || slices.Equal(c.Box, entry.cell.Box) {
			continue
		}
		for _, node := range m.splitAll([]int{leaf}, k, end) {
			if part := m.cells[node]; outward*(part.Box[k].Mid()-end) > 0 {
				cells = append(cells, part)
			}
		}
	}
	return cells
}
