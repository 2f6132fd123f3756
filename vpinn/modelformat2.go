package vpinn

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
)

// format2 is the body of a model file of version 2, which holds a solution of elements, or a
// trained space on a domain that is no box.
type format2 struct {
	Design  string           `json:"design"`
	Domain  []storedInterval `json:"domain"`
	Layout  *format2Layout   `json:"layout,omitempty"` // nil for a box that is one patch
	Offset  float64          `json:"offset"`
	Cuts    format2Cuts      `json:"cuts,omitzero"`
	Degrees []int            `json:"degrees,omitempty"`
	Trained *format2Trained  `json:"trained,omitempty"` // in place of Cuts and Degrees
	Theta   []float64        `json:"theta"`
}

// format2Trained has what format1 has of a trained space, with a lift in place of its sides.
type format2Trained struct {
	Scale    float64         `json:"scale"`
	Lift     *format2Lift    `json:"lift,omitempty"`
	Kind     string          `json:"kind"`
	Space    json.RawMessage `json:"space"`
	TauTheta []float64       `json:"tau_theta,omitempty"`
}

// format2Lift holds the fields of a trial.Lift, which documents them.
type format2Lift struct {
	Centre     [2]float64 `json:"centre"`
	Radius     float64    `json:"radius"`
	Focus      [2]float64 `json:"focus"`
	Degree     int        `json:"degree"`
	HoleDegree int        `json:"hole_degree"`
	Holes      []float64  `json:"holes,omitempty"`
	Poles      []float64  `json:"poles,omitempty"`
	Bowl       float64    `json:"bowl"`
	Values     []float64  `json:"values"`
	Distance   []float64  `json:"distance"`
}

func newFormat2(m *Model) (body *format2, err error) {
	body = &format2{Design: m.Design, Domain: storeBox(m.Space.Domain), Offset: m.Space.Offset, Theta: m.Theta}
	space, isElements := m.Space.Inner.(*trial.Piecewise)
	if len(m.Space.Sides) > 0 || isElements && (m.Space.Scale != 1 || m.Space.Lift != nil) {
		return nil, errors.New("its scale or its built-in boundary values do not suit its space and domain")
	}
	if !isElements {
		body.Layout = storeLayout(m.Patches().Layout)
		body.Trained = &format2Trained{Scale: m.Space.Scale, Lift: (*format2Lift)(m.Space.Lift), TauTheta: m.TauTheta}
		body.Trained.Kind, body.Trained.Space, err = trial.Encode(m.Space.Inner)
		return body, err
	}
	body.Layout = storeLayout(space.Tree().Atlas().Layout)
	body.Degrees = space.Degrees()
	body.Cuts = storeCuts(space.Tree())
	return body, nil
}

func (*format2) version() int { return 2 }

func (b *format2) model() (*Model, error) {
	frame := trial.Frame{Domain: loadBox(b.Domain), Offset: b.Offset, Scale: 1}
	if err := frame.Validate(); err != nil {
		return nil, err
	}
	atlas, err := b.Layout.atlas(frame.Domain)
	if err != nil {
		return nil, err
	}
	if b.Trained != nil {
		return b.trainedModel(atlas)
	}
	if !isElementsDesign(b.Design) {
		return nil, errors.New("its design is not elements")
	}
	tree, err := b.Cuts.tree(atlas)
	if err != nil {
		return nil, err
	}
	space, err := trial.NewPiecewise(tree, b.Degrees)
	if err != nil {
		return nil, err
	}
	if err := checkParams(space, b.Theta); err != nil {
		return nil, err
	}
	return elementsModel(elements.Function{Space: space, Theta: b.Theta, Offset: b.Offset, Domain: frame.Domain}), nil
}

func (b *format2) trainedModel(atlas *mesh.Atlas) (*Model, error) {
	t := b.Trained
	onBox := format1{
		Design: b.Design, Domain: b.Domain, Offset: b.Offset, Scale: t.Scale,
		Kind: t.Kind, Space: t.Space, Theta: b.Theta, TauTheta: t.TauTheta,
	}
	m, err := onBox.model()
	if err != nil {
		return nil, err
	}
	m.Space.Lift = (*trial.Lift)(t.Lift)
	return m.onAtlas(atlas), m.Space.Validate()
}

func isElementsDesign(name string) bool { return name == trial.Elements{}.String() }

// format2Cuts holds the cuts of a mesh.Tree, with a list for each of their fields.
type format2Cuts struct {
	Node []int     `json:"node"`
	Axis []int     `json:"axis"`
	At   []float64 `json:"at"`
}

func storeCuts(tree *mesh.Tree) (c format2Cuts) {
	for _, cut := range tree.Cuts() {
		c.Node = append(c.Node, cut.Node)
		c.Axis = append(c.Axis, cut.Axis)
		c.At = append(c.At, cut.At)
	}
	return c
}

func (c format2Cuts) tree(atlas *mesh.Atlas) (*mesh.Tree, error) {
	if len(c.Axis) != len(c.Node) || len(c.At) != len(c.Node) {
		return nil, errors.New("the lists of its cuts differ in length")
	}
	cuts := make([]mesh.Cut, len(c.Node))
	for i := range cuts {
		cuts[i] = mesh.Cut{Node: c.Node[i], Axis: c.Axis[i], At: c.At[i]}
	}
	return mesh.Replay(atlas, cuts)
}

// format2Layout is a mesh.Layout without its regions. Its lists are flat, since a mesh may be large.
type format2Layout struct {
	Vertices []float64 `json:"vertices"` // x and y of each
	Quads    []int     `json:"quads"`    // four vertices each
	Sides    []int     `json:"sides"`    // of each: its two vertices, its boundary, and the number of its terms
	Bends    []float64 `json:"bends"`    // x and y of each term, side after side
	Names    []string  `json:"names"`
}

func storeLayout(l *mesh.Layout) *format2Layout {
	if l == nil {
		return nil
	}
	stored := &format2Layout{Names: l.Names}
	for _, x := range l.Vertices {
		stored.Vertices = append(stored.Vertices, x[:]...)
	}
	for _, quad := range l.Quads {
		stored.Quads = append(stored.Quads, quad[:]...)
	}
	for _, side := range l.Sides {
		stored.Sides = append(stored.Sides, side.From, side.To, side.Boundary, len(side.Bend))
		for _, term := range side.Bend {
			stored.Bends = append(stored.Bends, term[:]...)
		}
	}
	return stored
}

// atlas returns the patches of a layout in a box, or the box if the layout is nil.
func (l *format2Layout) atlas(box mesh.Box) (*mesh.Atlas, error) {
	if l == nil {
		return mesh.BoxAtlas(box), nil
	}
	mismatch := errors.New("the lists of its layout do not fit together")
	if len(box) != 2 || len(l.Vertices)%2 != 0 || len(l.Quads)%4 != 0 || len(l.Sides)%4 != 0 || len(l.Bends)%2 != 0 {
		return nil, mismatch
	}
	points := func(numbers []float64) (all []mesh.Point) {
		for pair := range slices.Chunk(numbers, 2) {
			all = append(all, mesh.Point(pair))
		}
		return all
	}
	layout := &mesh.Layout{Vertices: points(l.Vertices), Names: l.Names}
	bends := points(l.Bends)
	for quad := range slices.Chunk(l.Quads, 4) {
		layout.Quads = append(layout.Quads, [4]int(quad))
	}
	for side := range slices.Chunk(l.Sides, 4) {
		terms := side[3]
		if terms < 0 || terms > len(bends) {
			return nil, mismatch
		}
		layout.Sides = append(layout.Sides, mesh.LayoutSide{From: side[0], To: side[1], Boundary: side[2], Bend: bends[:terms]})
		bends = bends[terms:]
	}
	return mesh.NewAtlas(layout)
}
