package vpinn

import (
	"encoding/json"
	"fmt"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// format1 is the body of a model file of version 1, which holds a trained space on a box.
// Kind and Space are as trial.Encode gives them.
type format1 struct {
	Design   string           `json:"design"`
	Domain   []storedInterval `json:"domain"`
	Offset   float64          `json:"offset"`
	Scale    float64          `json:"scale"`
	Sides    []format1Side    `json:"sides"`
	Kind     string           `json:"kind"`
	Space    json.RawMessage  `json:"space"`
	Theta    []float64        `json:"theta"`
	TauTheta []float64        `json:"tau_theta,omitempty"`
}

type storedInterval struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

type format1Side struct {
	Side int           `json:"side"`
	Data *format1Curve `json:"data"`
	Rate *format1Curve `json:"rate,omitempty"`
}

type format1Curve struct {
	Edges  []float64   `json:"edges"`
	Series [][]float64 `json:"series"`
}

func newFormat1(m *Model) (body *format1, err error) {
	frame := m.Space.Frame
	body = &format1{
		Design: m.Design, Domain: storeBox(frame.Domain), Offset: frame.Offset, Scale: frame.Scale,
		Theta: m.Theta, TauTheta: m.TauTheta,
	}
	for _, side := range frame.Sides {
		body.Sides = append(body.Sides, format1Side{int(side.Side), storeCurve(side.Data), storeCurve(side.Rate)})
	}
	body.Kind, body.Space, err = trial.Encode(m.Space.Inner)
	return body, err
}

func (*format1) version() int { return 1 }

func (b *format1) model() (*Model, error) { return b.modelOn(loadBox(b.Domain)) }

// modelOn returns the model, given the axes of its domain that are not the time.
func (b *format1) modelOn(axes mesh.Box) (*Model, error) {
	frame := trial.Frame{Domain: axes, Offset: b.Offset, Scale: b.Scale}
	for _, side := range b.Sides {
		frame.Sides = append(frame.Sides, trial.FixedSide{Side: mesh.Side(side.Side), Data: side.Data.curve(), Rate: side.Rate.curve()})
	}
	if err := frame.Validate(); err != nil {
		return nil, err
	}
	frame.Domain = loadBox(b.Domain)
	space, err := trial.Decode(b.Kind, b.Space, len(b.Domain))
	if err != nil {
		return nil, err
	}
	return newModel(b.Design, frame, space, b.Theta, b.TauTheta), checkParams(space, b.Theta)
}

func storeCurve(c *trial.Curve) *format1Curve {
	if c == nil {
		return nil
	}
	return &format1Curve{c.Edges, c.Series}
}

func (c *format1Curve) curve() *trial.Curve {
	if c == nil {
		return nil
	}
	return &trial.Curve{Edges: c.Edges, Series: c.Series}
}

func checkParams(space trial.Space, theta []float64) error {
	if len(theta) != space.Params() {
		return fmt.Errorf("theta has %d numbers, and the space needs %d", len(theta), space.Params())
	}
	return nil
}

func storeBox(box mesh.Box) (stored []storedInterval) {
	for _, iv := range box {
		stored = append(stored, storedInterval{iv.Min, iv.Max})
	}
	return stored
}

func loadBox(stored []storedInterval) (box mesh.Box) {
	for _, iv := range stored {
		box = append(box, mesh.Interval{Min: iv.Min, Max: iv.Max})
	}
	return box
}
