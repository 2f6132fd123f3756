package gmsh

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// draft is a mesh that a test writes as a file.
type draft struct {
	nodes    map[int][3]float64
	elements []element
	names    []string // lines of $PhysicalNames
}

type element struct {
	dim, kind int
	nodes     []int
	groups    []int
}

// plane returns a draft whose nodes have the tags 1, 2, … and the coordinates x, y, x, y, …
func plane(xy ...float64) *draft {
	d := &draft{nodes: map[int][3]float64{}}
	for i := 0; i < len(xy); i += 2 {
		d.nodes[1+i/2] = [3]float64{xy[i], xy[i+1]}
	}
	return d
}

func (d *draft) cell(kind int, nodes ...int) *draft {
	d.elements = append(d.elements, element{2, kind, nodes, nil})
	return d
}

func (d *draft) line(from, to int) *draft {
	d.elements = append(d.elements, element{1, 1, []int{from, to}, nil})
	return d
}

// in puts the last element in physical groups.
func (d *draft) in(groups ...int) *draft {
	d.elements[len(d.elements)-1].groups = groups
	return d
}

type format struct {
	version string
	order   binary.ByteOrder // nil for text
	size    int
}

var formats = []format{
	{"2.2", nil, 8}, {"2.2", binary.LittleEndian, 8}, {"2.2", binary.BigEndian, 8},
	{"4.1", nil, 8}, {"4.1", binary.LittleEndian, 8}, {"4.1", binary.BigEndian, 8}, {"4.1", binary.LittleEndian, 4},
}

// sizeT is the type of that name in format 4.1.
type sizeT int

type writer struct {
	format
	bytes.Buffer
}

func (w *writer) row(values ...any) {
	if w.order == nil {
		fmt.Fprintln(w, values...)
		return
	}
	for _, value := range values {
		switch v := value.(type) {
		case int:
			value = int32(v)
		case sizeT:
			if value = uint64(v); w.size == 4 {
				value = uint32(v)
			}
		}
		if err := binary.Write(w, w.order, value); err != nil {
			panic(err)
		}
	}
}

func appendAs[T int | sizeT](row []any, values []int) []any {
	for _, v := range values {
		row = append(row, T(v))
	}
	return row
}

func (d *draft) text() string { return string(d.write(formats[0])) }

func (d *draft) write(f format) []byte {
	w := &writer{format: f}
	if f.order == nil {
		fmt.Fprintf(w, "$MeshFormat\n%s 0 %d", f.version, f.size)
	} else {
		fmt.Fprintf(w, "$MeshFormat\n%s 1 %d\n", f.version, f.size)
		w.row(1)
	}
	fmt.Fprintf(w, "\n$EndMeshFormat\n$PhysicalNames\n%d\n", len(d.names))
	for _, name := range d.names {
		fmt.Fprintln(w, name)
	}
	fmt.Fprintln(w, "$EndPhysicalNames")
	tags := slices.Sorted(maps.Keys(d.nodes))
	slices.Reverse(tags)
	if f.version == "2.2" {
		d.writeLegacy(w, tags)
	} else {
		d.writeBlocks(w, tags)
	}
	w.WriteString("\n$EndElements\n")
	return w.Bytes()
}

func (d *draft) writeLegacy(w *writer, tags []int) {
	fmt.Fprintf(w, "$Nodes\n%d\n", len(tags))
	for _, tag := range tags {
		x := d.nodes[tag]
		w.row(tag, x[0], x[1], x[2])
	}
	rows, count := &writer{format: w.format}, 0
	for _, e := range d.elements {
		if e.groups == nil {
			e.groups = []int{0}
		}
		for _, group := range e.groups {
			count++
			head := []any{count, e.kind, 2, group, 1}
			if w.order != nil {
				head = []any{e.kind, 1, 2, count, group, 1}
			}
			rows.row(appendAs[int](head, e.nodes)...)
		}
	}
	fmt.Fprintf(w, "\n$EndNodes\n$Elements\n%d\n%s", count, rows.Bytes())
}

// writeBlocks gives each element an entity of its own, and makes the nodes parametric.
func (d *draft) writeBlocks(w *writer, tags []int) {
	var counts [4]sizeT
	for _, e := range d.elements {
		counts[e.dim]++
	}
	w.WriteString("$Entities\n")
	w.row(counts[0], counts[1], counts[2], counts[3])
	for dim := range counts {
		for i, e := range d.elements {
			if e.dim != dim {
				continue
			}
			row := []any{i + 1, 0.0, 0.0, 0.0}
			if dim == 0 {
				w.row(append(row, sizeT(0))...)
			} else {
				w.row(append(appendAs[int](append(row, 1.0, 1.0, 0.0, sizeT(len(e.groups))), e.groups), sizeT(0))...)
			}
		}
	}
	w.WriteString("\n$EndEntities\n$Nodes\n")
	w.row(sizeT(1), sizeT(len(tags)), sizeT(slices.Min(tags)), sizeT(slices.Max(tags)))
	w.row(2, 1, 1, sizeT(len(tags)))
	w.row(appendAs[sizeT](nil, tags)...)
	for _, tag := range tags {
		x := d.nodes[tag]
		w.row(x[0], x[1], x[2], 0.25, 0.75)
	}
	w.WriteString("\n$EndNodes\n$Elements\n")
	n := sizeT(len(d.elements))
	w.row(n, n, sizeT(1), n)
	for i, e := range d.elements {
		w.row(e.dim, i+1, e.kind, sizeT(1))
		w.row(appendAs[sizeT]([]any{sizeT(i + 1)}, e.nodes)...)
	}
}
