package problemfile

import (
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// stepForms has the keys that each kind of a path's item may have, and its form.
var stepForms = map[string]struct {
	keys    []string
	example string
}{
	"start": {[]string{"start"}, "{start: [0, 0]}"},
	"line":  {[]string{"line", "name"}, "{line: [1, 0], name: wall}"},
	"arc":   {[]string{"arc", "centre", "center", "clockwise", "name"}, "{arc: [0, 1], centre: [0, 0]}"},
	"curve": {[]string{"curve", "s", "name"}, "{curve: [cos(s), sin(s)], s: [0, pi]}"},
}

var stepKeys = []string{"start", "line", "arc", "curve", "centre", "center", "clockwise", "s", "name"}

// step is the source of an item of a path, or of a polygon's side.
type step struct {
	place
	kind, name string
	to         pair // or the formulas of a curve
	centre     pair // of an arc
	direction  mesh.Direction
	span       pair // of a curve's s
}

func (l *loop) readPolygon(v value) error {
	const example = "polygon: [[0, 0], [1, 0], [0, 1]]"
	items, err := v.list(mesh.MaxEdges+1, example) // the last may repeat the first
	if err != nil {
		return err
	}
	if len(items) < 3 {
		return v.errorf("has %d points and needs three or more; write %s", len(items), example)
	}
	for _, item := range items {
		to, err := item.point()
		if err != nil {
			return item.errorf("a point is not a list of two numbers or formulas; write %s", example)
		}
		l.steps = append(l.steps, step{place: item.place, kind: "line", to: to})
	}
	l.start = l.steps[0].to
	l.steps = l.steps[1:]
	return nil
}

func (f *File) readPath(l *loop, v value) error {
	const example = "path: [{start: [0, 0]}, {line: [1, 0]}, {arc: [0, 1], centre: [0, 0]}]"
	items, err := v.list(mesh.MaxEdges+1, example)
	if err != nil {
		return err
	}
	for i, item := range items {
		s, err := f.readStep(item)
		switch {
		case err != nil:
			return err
		case s.kind == "start" && i > 0:
			return item.errorf("a path has one start; continue with a line, or list a second loop under holes")
		case s.kind == "start":
			l.start = s.to
		case s.kind != "curve" && i == 0:
			return item.errorf("the path has no start; begin it with - %s", stepForms["start"].example)
		default:
			l.steps = append(l.steps, s)
		}
	}
	if len(l.steps) == 0 {
		return v.errorf("has no line, arc or curve; write %s", example)
	}
	return nil
}

func (f *File) readStep(v value) (s step, err error) {
	const example = `one of start, line, arc and curve after each "- ", as in - {line: [1, 0]}`
	entries, err := v.entries(example, stepKeys...)
	if err != nil {
		return s, err
	}
	i := slices.IndexFunc(entries, func(e entry) bool { return stepForms[e.name].keys != nil })
	if i < 0 {
		return s, v.errorf("the item does not say where the path goes; write %s", example)
	}
	s.place = entries[i].place
	s.kind = entries[i].name
	form := stepForms[s.kind]
	for _, e := range entries {
		switch {
		case !slices.Contains(form.keys, e.name):
			err = e.errorf(`does not go with %s; write - %s, and begin each item of the path with "- "`, s.kind, form.example)
		case e.name == "name":
			s.name, err = f.readName(e.value)
		case e.name == "clockwise":
			s.direction, err = readDirection(e.value)
		case e.name == "s":
			s.span, err = e.pair(`["0", "2*pi"]`)
		case e.name == "curve":
			f.hasCurves = true
			s.to, err = e.pair(`["cos(s)", "sin(s)"]`)
		case e.name == s.kind:
			s.to, err = e.point()
		}
		if err != nil {
			return s, err
		}
	}
	switch {
	case s.kind == "arc":
		s.centre, err = readCentre(value{place: s.place}, entries, form.example)
	case s.kind == "curve" && s.span[0] == nil:
		err = s.errorf("the range of s is missing; write %s", form.example)
	}
	return s, err
}

func readDirection(v value) (mesh.Direction, error) {
	switch strings.ToLower(v.node.Value) {
	case "true", "yes":
		return mesh.Clockwise, nil
	case "false", "no":
		return mesh.CounterClockwise, nil
	}
	return 0, v.errorf("expected true or false; write clockwise: true")
}
