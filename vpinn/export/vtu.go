package export

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"io"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// VTK's numbers for the kinds of cell.
const (
	vtkLine     uint8 = 3
	vtkTriangle uint8 = 5
	vtkQuad     uint8 = 9
)

// vtuFile is an unstructured grid in VTK's XML format.
type vtuFile struct {
	XMLName    xml.Name `xml:"VTKFile"`
	Type       string   `xml:"type,attr"`
	Version    string   `xml:"version,attr"`
	ByteOrder  string   `xml:"byte_order,attr"`
	HeaderType string   `xml:"header_type,attr"`
	Piece      vtuPiece `xml:"UnstructuredGrid>Piece"`
}

type vtuPiece struct {
	PointCount int        `xml:"NumberOfPoints,attr"`
	CellCount  int        `xml:"NumberOfCells,attr"`
	Points     vtuArray   `xml:"Points>DataArray"`
	Cells      []vtuArray `xml:"Cells>DataArray"`
	PointData  struct {
		Scalars string     `xml:"Scalars,attr,omitempty"`
		Arrays  []vtuArray `xml:"DataArray"`
	}
}

type vtuArray struct {
	Type       string `xml:"type,attr"`
	Name       string `xml:"Name,attr"`
	Components int    `xml:"NumberOfComponents,attr,omitempty"`
	Format     string `xml:"format,attr"`
	Base64     string `xml:",innerxml"`
}

// newVTUArray encodes the values after their length in bytes.
func newVTUArray[T float64 | int32 | uint8](name, vtkType string, values []T) vtuArray {
	data := binary.LittleEndian.AppendUint64(nil, uint64(binary.Size(values)))
	data, _ = binary.Append(data, binary.LittleEndian, values) // it fails only for other types
	return vtuArray{Type: vtkType, Name: name, Format: "binary", Base64: base64.StdEncoding.EncodeToString(data)}
}

// vtuCells returns the grid's cells as VTK has them: all their corners, the end of each cell among those, and its kind.
func (g *grid) vtuCells() (connectivity, offsets []int32, types []uint8) {
	blocks := []struct {
		cells   []int32
		corners int
		kind    uint8
	}{{g.cells, 4, vtkQuad}, {g.triangles, 3, vtkTriangle}}
	if len(g.coord) == 1 {
		blocks[0].corners, blocks[0].kind = 2, vtkLine
	}
	for _, b := range blocks {
		for cell := range slices.Chunk(b.cells, b.corners) {
			connectivity = append(connectivity, cell...)
			offsets = append(offsets, int32(len(connectivity)))
			types = append(types, b.kind)
		}
	}
	return connectivity, offsets, types
}

func (g *grid) writeVTU(w io.Writer) error {
	connectivity, offsets, types := g.vtuCells()
	piece := vtuPiece{PointCount: len(g.coord[0]), CellCount: len(types)}
	points := make([]float64, 3*piece.PointCount)
	for k, coord := range g.coord {
		for i, x := range coord {
			points[3*i+k] = x
		}
	}
	piece.Points = newVTUArray("points", "Float64", points)
	piece.Points.Components = 3
	piece.Cells = []vtuArray{
		newVTUArray("connectivity", "Int32", connectivity),
		newVTUArray("offsets", "Int32", offsets),
		newVTUArray("types", "UInt8", types),
	}
	for _, field := range g.fields {
		// VTK has no empty value, so a field that is not finite throughout is left out.
		if !slices.ContainsFunc(field.values, func(v float64) bool { return !num.Finite(v) }) {
			piece.PointData.Arrays = append(piece.PointData.Arrays, newVTUArray(field.name, "Float64", field.values))
			piece.PointData.Scalars = piece.PointData.Arrays[0].Name
		}
	}
	return writeXML(w, vtuFile{Type: "UnstructuredGrid", Version: "1.0", ByteOrder: "LittleEndian", HeaderType: "UInt64", Piece: piece})
}

func writeXML(w io.Writer, file any) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	return encoder.Encode(file)
}
