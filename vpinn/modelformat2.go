package vpinn

import (
	"errors"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// format2 is the body of a model file of version 2, which holds a solution of elements.
type format2 struct {
	Design string           `json:"design"`
	Domain []storedInterval `json:"domain"`
	Offset float64          `json:"offset"`
	Cuts   struct {         // those of a mesh.Tree, column by column
		Node []int     `json:"node"`
		Axis []int     `json:"axis"`
		At   []float64 `json:"at"`
	} `json:"cuts"`
	Degrees []int     `json:"degrees"`
	Theta   []float64 `json:"theta"`
}

func newFormat2(m *Model, space *trial.Piecewise) (*format2, error) {
	if m.Space.Scale != 1 || len(m.Space.Sides) > 0 {
		return nil, errors.New("a model of elements has neither a scale nor built-in boundary values")
	}
	body := &format2{Design: m.Design, Domain: storeBox(m.Space.Domain), Offset: m.Space.Offset, Degrees: space.Degrees(), Theta: m.Theta}
	for _, cut := range space.Tree().Cuts() {
		body.Cuts.Node, body.Cuts.Axis, body.Cuts.At = append(body.Cuts.Node, cut.Node), append(body.Cuts.Axis, cut.Axis), append(body.Cuts.At, cut.At)
	}
	return body, nil
}

func (*format2) version() int { return 2 }

func (b *format2) model() (*Model, error) {
	frame := trial.Frame{Domain: loadBox(b.Domain), Offset: b.Offset, Scale: 1}
	if err := frame.Validate(); err != nil {
		return nil, err
	}
	if b.Design != (trial.Elements{}).String() || len(b.Cuts.Axis) != len(b.Cuts.Node) || len(b.Cuts.At) != len(b.Cuts.Node) {
		return nil, errors.New("its design is not elements, or the lists of its cuts differ in length")
	}
	cuts := make([]mesh.Cut, len(b.Cuts.Node))
	for i := range cuts {
		cuts[i] = mesh.Cut{Node: b.Cuts.Node[i], Axis: b.Cuts.Axis[i], At: b.Cuts.At[i]}
	}
	tree, err := mesh.Replay(mesh.Patch{Box: frame.Domain, Map: mesh.Identity{}}, cuts)
	if err != nil {
		return nil, err
	}
	space, err := trial.NewPiecewise(tree, b.Degrees)
	if err != nil {
		return nil, err
	}
	return newModel(b.Design, frame, space, b.Theta, nil), checkParams(space, b.Theta)
}
