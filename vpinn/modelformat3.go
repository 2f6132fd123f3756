package vpinn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
)

// format3 is the body of a model file of version 3, which holds a solution in time.
type format3 struct {
	Design   string           `json:"design"`
	Domain   []storedInterval `json:"domain"`           // in space
	Layout   *format2Layout   `json:"layout,omitempty"` // of all windows, with two axes
	Windows  []format3Window  `json:"windows"`
	Progress *format3Progress `json:"progress,omitempty"`
}

// format3Window has one of Trained, Elements and Slab. Their parameters are in Theta, as little-endian float64.
// With two axes of space, Trained is a network of x, y and t.
type format3Window struct {
	Time     storedInterval `json:"time"`
	Stretch  float64        `json:"stretch,omitempty"`
	Trained  *format1       `json:"trained,omitempty"`
	Elements *format2       `json:"elements,omitempty"`
	Slab     *format3Slab   `json:"slab,omitempty"`
	Theta    []byte         `json:"theta"`
}

type format3Slab struct {
	Offset float64     `json:"offset"`
	Cuts   format2Cuts `json:"cuts,omitzero"`
	Modes  int         `json:"modes"`
	Sizes  []byte      `json:"sizes"`
}

// format3Progress holds the fields of a progress, which documents them.
type format3Progress struct {
	Problem    string         `json:"problem"`
	Tol        float64        `json:"tol"`
	Error      float64        `json:"error"`
	At         [3]float64     `json:"at"`
	Range      storedInterval `json:"range"`
	Excluded   [][5]float64   `json:"excluded,omitempty"`
	Quantities int            `json:"quantities,omitempty"`
	Rows       []byte         `json:"rows,omitempty"`
}

func newFormat3(m *Model) (*format3, error) {
	b := &format3{
		Design:   m.Design,
		Domain:   storeBox(m.Domain[:len(m.Domain)-1]),
		Layout:   storeLayout(m.Patches().Layout),
		Progress: (*format3Progress)(m.reached),
	}
	for _, w := range m.Windows {
		stored, err := storeWindow(w)
		if err != nil {
			return nil, err
		}
		b.Windows = append(b.Windows, stored)
	}
	return b, nil
}

func storeWindow(w Window) (format3Window, error) {
	stored := format3Window{Time: storedInterval{w.Time.Min, w.Time.Max}, Stretch: w.Stretch}
	if s := w.slab; s != nil {
		stored.Slab = &format3Slab{s.Offset, storeCuts(s.Tree), s.Modes, s.Sizes}
		stored.Theta = packFloats(s.Theta)
		return stored, nil
	}
	var body modelBody
	var err error
	if w.network != nil {
		body, err = newFormat1(w.network) // its patches are those of the whole model
	} else {
		body, err = w.Plane.body()
	}
	if err != nil {
		return stored, err
	}
	switch body := body.(type) {
	case *format1:
		stored.Trained = body
		stored.Theta = packFloats(body.Theta)
		body.Theta = nil
	case *format2:
		stored.Elements = body
		stored.Theta = packFloats(body.Theta)
		body.Theta = nil
	}
	return stored, nil
}

func packFloats(values []float64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // it fails only for other types
	return data
}

// unpackFloats is the inverse of packFloats. It reports whether the data is a whole number of finite values.
func unpackFloats(data []byte) (values []float64, ok bool) {
	values = make([]float64, len(data)/8)
	n, _ := binary.Decode(data, binary.LittleEndian, values)
	return values, n == len(data) && !slices.ContainsFunc(values, func(v float64) bool { return !num.Finite(v) })
}

func (*format3) version() int { return 3 }

func (b *format3) model() (*Model, error) {
	space := trial.Frame{Domain: loadBox(b.Domain)}
	if err := space.Validate(); err != nil {
		return nil, err
	}
	atlas, err := b.Layout.atlas(space.Domain)
	if err != nil {
		return nil, err
	}
	if len(b.Windows) == 0 {
		return nil, errors.New("it has no window")
	}
	var windows []Window
	for i, stored := range b.Windows {
		w, err := stored.window(b.Design, space.Domain, atlas)
		if err == nil && (!(w.Time.Len() > 0) || i > 0 && w.Time.Min != windows[i-1].Time.Max) {
			err = errors.New("it is empty, or does not follow the one before")
		}
		if err != nil {
			return nil, fmt.Errorf("window %d: %w", i+1, err)
		}
		windows = append(windows, w)
	}
	m := windowsModel(b.Design, space.Domain, windows)
	if isElementsDesign(b.Design) {
		m.reached = (*progress)(b.Progress)
	}
	return m, nil
}

var errOtherDomain = errors.New("its function is on another domain")

// window checks a stored window of a model with a design, a box in space and its patches, and returns it.
func (stored format3Window) window(design string, space mesh.Box, atlas *mesh.Atlas) (w Window, err error) {
	w = Window{Time: mesh.Interval{Min: stored.Time.Min, Max: stored.Time.Max}, Stretch: stored.Stretch}
	theta, ok := unpackFloats(stored.Theta)
	if !ok {
		return w, errors.New("its theta is not a list of finite numbers")
	}
	switch isElements := isElementsDesign(design); {
	case len(space) == 2 && isElements && stored.Slab != nil:
		w.slab, err = stored.Slab.slab(theta, atlas)
	case len(space) == 2 && !isElements && stored.Trained != nil:
		w.network, err = loadNetwork(stored.Trained.with(theta), space, w.Time, atlas)
	case len(space) == 1 && isElements && stored.Elements != nil && stored.Elements.Trained == nil:
		w.Plane, err = loadPlane(stored.Elements.with(theta), space[0], w)
	case len(space) == 1 && !isElements && stored.Trained != nil:
		w.Plane, err = loadPlane(stored.Trained.with(theta), space[0], w)
	default:
		err = errors.New("it holds no function that suits the design and the domain")
	}
	return w, err
}

// with returns a copy of a window's body that has its parameters again.
func (b format1) with(theta []float64) *format1 {
	b.Theta = theta
	return &b
}

func (b format2) with(theta []float64) *format2 {
	b.Theta = theta
	return &b
}

func (s *format3Slab) slab(theta []float64, atlas *mesh.Atlas) (*elements.Slab, error) {
	tree, err := s.Cuts.tree(atlas)
	if err != nil {
		return nil, err
	}
	return elements.NewSlab(elements.Slab{Tree: tree, Offset: s.Offset, Modes: s.Modes, Sizes: s.Sizes, Theta: theta})
}

// loadNetwork returns the function of x, y and t of a window.
func loadNetwork(body *format1, space mesh.Box, time mesh.Interval, atlas *mesh.Atlas) (*Model, error) {
	if !slices.Equal(loadBox(body.Domain), append(slices.Clone(space), time)) {
		return nil, errOtherDomain
	}
	network, err := body.modelOn(space)
	if err != nil {
		return nil, err
	}
	return network.onAtlas(atlas), nil
}

// loadPlane returns the function of x and the stretched t of a window.
func loadPlane(body modelBody, x mesh.Interval, w Window) (*Model, error) {
	plane, err := body.model()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(plane.Domain, mesh.Box{x, w.Time}.Stretched(w.Stretch)) {
		return nil, errOtherDomain
	}
	return plane, nil
}
