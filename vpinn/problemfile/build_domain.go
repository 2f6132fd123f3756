package problemfile

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// setDomain sets p.Domain or p.Shape.
func (b *builder) setDomain(p *vpinn.Problem) {
	p.Domain = b.intervals(b.box)
	p.Shape = b.mesh
	if b.loops == nil {
		return
	}
	var loops []mesh.Loop
	for _, l := range b.loops {
		loops = append(loops, b.loop(l).Named(l.name))
	}
	if b.err != nil {
		return
	}
	var err error
	p.Shape, err = mesh.NewShape(loops[0], loops[1:]...)
	if fault, ok := errors.AsType[*mesh.ShapeError](err); ok {
		l := b.loops[fault.Loop]
		if 0 <= fault.Piece && fault.Piece < len(l.steps) {
			l.place = l.steps[fault.Piece].place
		}
		b.err = l.errorf("%v", err)
		b.err.err = err
	}
}

func (b *builder) loop(l loop) mesh.Loop {
	switch {
	case l.box != nil:
		return mesh.Rectangle(b.intervals(l.box))
	case l.radius != nil:
		return mesh.Circle(b.point(l.centre), b.constant(l.radius))
	}
	path := mesh.Path(b.point(l.start))
	for i, s := range l.steps {
		switch s.kind {
		case "line":
			path = path.Line(b.point(s.to))
		case "arc":
			path = path.Arc(b.point(s.to), b.point(s.centre), s.direction)
		case "curve":
			f := b.curve(s.to)
			span := b.point(s.span)
			if i == 0 && l.start[0] == nil && b.err == nil {
				path = mesh.Path(f(span[0]))
			}
			path = path.Curve(f, span[0], span[1])
		}
		path = path.As(s.name)
	}
	return path
}

func (b *builder) intervals(axes []pair) (box mesh.Box) {
	for _, ends := range axes {
		box = append(box, mesh.Interval{Min: b.constant(ends[0]), Max: b.constant(ends[1])})
	}
	return box
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d\d?)?$`)

// point evaluates two constants. Plain numbers bypass the scope, so that a long polygon
// does not use up the limits on formulas.
func (b *builder) point(sources pair) (x mesh.Point) {
	for k, s := range sources {
		if s == nil {
			continue
		}
		var err error
		x[k], err = strconv.ParseFloat(s.text, 64)
		if err != nil || !plainNumber.MatchString(s.text) {
			x[k] = b.constant(s)
		}
	}
	return x
}

func (b *builder) curve(sources pair) func(s float64) mesh.Point {
	var coordinates [2]func(float64) float64
	for k, s := range sources {
		var err error
		coordinates[k], err = b.scope.ParseCurve(s.text)
		b.check(s, err)
	}
	return func(s float64) mesh.Point { return mesh.Point{coordinates[0](s), coordinates[1](s)} }
}

// defineRegions makes each physical surface of a mesh a condition, if its name is free.
func (b *builder) defineRegions() {
	if b.mesh == nil {
		return
	}
	atlas := b.mesh.Atlas
	for _, name := range slices.Sorted(maps.Keys(atlas.Layout.Regions)) {
		members := sync.OnceValue(func() []bool {
			isMember := make([]bool, len(atlas.Patches))
			for _, patch := range atlas.Layout.Regions[name] {
				isMember[patch] = true
			}
			return isMember
		})
		b.scope.DefineRegion(name, func(x, y float64) bool {
			patch, _, _ := atlas.Find(mesh.Point{x, y})
			return members()[patch.Index]
		})
	}
}
