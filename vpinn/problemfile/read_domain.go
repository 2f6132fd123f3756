package problemfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/mesh/gmsh"
)

const (
	domainExample = "domain: {x: [0, 1], y: [0, 1]}"
	circleExample = "circle: {centre: [0, 0], radius: 1}"
	holesExample  = "holes: [{" + circleExample + ", name: rod}]"
)

// loopKeys are those of the outline and of a hole.
var loopKeys = []string{"x", "y", "circle", "polygon", "path", "name"}

// pair is the source of a point or an interval.
type pair [2]*source

// loop is the source of a [mesh.Loop]. It has one of box, radius and steps.
type loop struct {
	place
	name   string
	box    []pair
	centre pair
	radius *source
	start  pair // of steps; left out before a curve
	steps  []step
}

func (f *File) readDomain(v value) error {
	entries, err := f.section(v, domainExample, keySet{known: append(slices.Clone(loopKeys), "holes", "mesh", "t")})
	if err != nil {
		return err
	}
	if time, ok := find(entries, "t"); ok {
		f.time, err = time.pair("[0, 10]")
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.name == "t" })
	}
	if file, ok := find(entries, "mesh"); ok {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.name != "mesh" }); i >= 0 {
			return entries[i].errorf("a mesh is the whole domain, with its names; remove this key")
		}
		return f.readMesh(file)
	}
	outline, err := f.readLoop(v, entries)
	if err != nil {
		return err
	}
	f.loops = []loop{outline}
	if holes, ok := find(entries, "holes"); ok {
		if err := f.readHoles(holes); err != nil {
			return err
		}
	}
	if outline.box != nil && outline.name == "" { // its sides are left, right, bottom and top
		for _, side := range make(mesh.Box, len(outline.box)).Sides() {
			f.names = slices.Insert(f.names, int(side), side.String())
		}
		if len(f.loops) == 1 {
			f.box = outline.box
			f.loops = nil
		}
	}
	if f.loops != nil && len(outline.box) == 1 {
		return v.errorf("an interval has no holes, and its ends are named left and right; give the domain a y, or keep x alone")
	}
	return nil
}

// dim returns the number of the domain's axes.
func (f *File) dim() int {
	if f.box != nil {
		return len(f.box)
	}
	return 2
}

func (f *File) isUnsteady() bool { return f.time[0] != nil }

func (f *File) readHoles(v value) error {
	items, err := v.list(mesh.MaxEdges, holesExample)
	if err != nil {
		return err
	}
	for _, item := range items {
		entries, err := item.entries(holesExample, loopKeys...)
		if err != nil {
			return err
		}
		hole, err := f.readLoop(item, entries)
		if err != nil {
			return err
		}
		if len(hole.box) == 1 {
			return item.errorf("y is missing; write a rectangle as {x: [0, 1], y: [0, 1]}")
		}
		f.loops = append(f.loops, hole)
	}
	return nil
}

// readLoop reads the one shape among the entries of a section, and its name.
func (f *File) readLoop(v value, entries []entry) (l loop, err error) {
	var axes [2]pair
	first := "" // the first key of the shape
	for _, e := range entries {
		if e.name != "name" && e.name != "holes" {
			if first == "" {
				first = e.name
				l.place = e.place
			} else if !isAxis(first) || !isAxis(e.name) {
				return l, e.errorf("a second shape beside %s; keep one, and list any hole under holes, each after a \"- \"", first)
			}
		}
		switch e.name {
		case "name":
			l.name, err = f.readName(e.value)
		case "x", "y":
			l.key = v.key
			axes[strings.Index("xy", e.name)], err = e.pair(`["0", "2*pi"]`)
		case "circle":
			err = l.readCircle(e.value)
		case "polygon":
			err = l.readPolygon(e.value)
		case "path":
			err = f.readPath(&l, e.value)
		}
		if err != nil {
			return l, err
		}
	}
	switch {
	case axes[0][0] != nil && axes[1][0] != nil:
		l.box = axes[:]
	case axes[0][0] != nil:
		l.box = axes[:1]
	case first == "y":
		return l, v.errorf("x is missing; write %s, without y in 1D", domainExample)
	case first == "":
		shapes := slices.DeleteFunc(slices.Clone(loopKeys), func(key string) bool { return isAxis(key) || key == "name" })
		return l, v.errorf("the shape is missing; give x and y as in {x: [0, 1], y: [0, 1]}, or one of %s", strings.Join(shapes, ", "))
	}
	return l, nil
}

func isAxis(key string) bool { return key == "x" || key == "y" }

// readName reads the name of a boundary, and adds it to those of the file.
func (f *File) readName(v value) (string, error) {
	name := v.node.Value
	switch {
	case v.node.Kind != yaml.ScalarNode || strings.TrimSpace(name) == "":
		return "", v.errorf("expected one name; write name: inlet")
	case name == "all":
		return "", v.errorf("all stands for the boundaries without a condition of their own; choose another name")
	}
	f.names = append(f.names, name)
	return name, nil
}

func (l *loop) readCircle(v value) error {
	entries, err := v.entries(circleExample, "centre", "center", "radius")
	if err != nil {
		return err
	}
	radius, ok := find(entries, "radius")
	if !ok {
		return v.errorf("the radius is missing; write %s", circleExample)
	}
	l.radius, err = radius.formula()
	if err != nil {
		return err
	}
	l.centre, err = readCentre(v, entries, circleExample)
	return err
}

// readCentre reads the centre of a circle or an arc, in either spelling.
func readCentre(v value, entries []entry, example string) (pair, error) {
	british, isBritish := find(entries, "centre")
	american, isAmerican := find(entries, "center")
	switch {
	case isBritish && isAmerican:
		return pair{}, american.errorf("the centre is given twice; keep one of the two")
	case isBritish:
		return british.point()
	case isAmerican:
		return american.point()
	}
	return pair{}, v.errorf("the centre is missing; write %s", example)
}

// readMesh reads a Gmsh file.
func (f *File) readMesh(v value) error {
	path, _, err := f.linked(v, "a Gmsh file", "mesh: channel.msh")
	if err != nil {
		return err
	}
	f.mesh, err = gmsh.Read(path)
	if err == nil {
		err = f.addChecksum(path)
	}
	if err != nil {
		return v.readError(path, err)
	}
	f.names = slices.DeleteFunc(slices.Clone(f.mesh.Names), func(name string) bool { return name == "" })
	return nil
}
