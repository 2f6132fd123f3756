package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

var evalCommand = command{
	name: "eval", operands: "MODEL POINTS.csv", least: 2, most: 2,
	summary: "evaluate a saved model at the points of a CSV or .npy file",
	details: "Evaluate a saved model at the points of a CSV or .npy file, or of stdin if the file is -.\n" +
		"The output has the columns x,y,u (x,u in 1D), at full precision.\n" +
		"A model with time needs a column t after the others, or named in a header.",
	examples: []string{
		"vpinn eval run/model.json points.csv",
		"echo 0.5,0.999 | vpinn eval run/model.json - --gradient",
		"vpinn eval run/model.json points.npy --out values.npy",
	},
	declare: func(flags *pflag.FlagSet) action {
		gradient := flags.Bool("gradient", false, "add the columns du_dx and du_dy, and with time du_dt")
		out := textFlag(flags, "out", "write to `FILE` in place of stdout, as .npy if its name ends so")
		format := textFlag(flags, "format", "`FORMAT` of the output", "csv", "npy")
		return func(_ context.Context, operands []string, c console) error {
			model, err := vpinn.ReadModel(operands[0])
			if err != nil {
				return err
			}
			name, source, err := openInput(operands[1], "points", c)
			if err != nil {
				return err
			}
			defer source.Close()
			e := evaluation{model: model, points: points.NewReader(name, source, layoutOf(model)), order: trial.Values}
			if *gradient {
				e.order = trial.Gradients
			}
			write := e.writeCSV
			if *format == "npy" || !flags.Changed("format") && strings.EqualFold(filepath.Ext(*out), ".npy") {
				write = e.writeArray
			}
			if *out == "" || *out == "-" {
				return write(c.out)
			}
			return replaceFile(*out, operands, write)
		}
	},
}

// replaceFile writes a file atomically, through any symbolic link to it. It refuses to overwrite one of the inputs.
func replaceFile(path string, inputs []string, write func(io.Writer) error) error {
	if target, err := os.Stat(path); err == nil {
		isInput := slices.ContainsFunc(inputs, func(name string) bool {
			input, err := os.Stat(name)
			return err == nil && os.SameFile(input, target)
		})
		if isInput || !target.Mode().IsRegular() {
			return usageError("--out: that is the model, the points, or no ordinary file; give another name")
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	err := atomicfile.Write(path, write)
	if fault, isOfPoints := errors.AsType[*points.Error](err); isOfPoints {
		return fault
	}
	return err
}

// layoutOf returns the columns and the domain of a model's points.
func layoutOf(model *vpinn.Model) points.Layout {
	if !model.IsUnsteady() {
		return layoutIn(model.Patches(), mesh.Interval{})
	}
	time := model.Domain[len(model.Domain)-1]
	if len(model.Domain) == 2 { // the patches are those of the plane of x and t
		return layoutIn(mesh.BoxAtlas(model.Domain[:1]), time)
	}
	return layoutIn(model.Patches(), time)
}

// layoutIn returns that of points in a domain and a time, which is zero for a steady problem.
func layoutIn(space *mesh.Atlas, time mesh.Interval) points.Layout {
	layout := points.Layout{Time: points.Range(time)}
	for _, iv := range space.Bounds {
		layout.Space = append(layout.Space, points.Range(iv))
	}
	if !space.IsBox() {
		layout.Contains = func(x, y float64) bool { return space.Contains(mesh.Point{x, y}) }
	}
	return layout
}

// A round of points is read, then evaluated and formatted in parallel chunks.
const (
	chunkPoints = 4096
	roundChunks = 16
)

// evaluation is a model with the points at which it is wanted.
type evaluation struct {
	model  *vpinn.Model
	points *points.Reader
	order  trial.Order
}

// evaluate calls encode with the columns of each chunk of points, on several threads, and then
// emit with the results in order. After the last it calls emit with nil.
func evaluate[T any](e evaluation, encode func(dst []T, columns [][]float64) []T, emit func([]T) error) error {
	encoded := make([][]T, roundChunks)
	for {
		coordinates, err := e.points.Read(roundChunks * chunkPoints)
		if err == io.EOF {
			return emit(nil)
		} else if err != nil {
			return err
		}
		at := mesh.Scatter(coordinates...)
		chunks := (at.Len() + chunkPoints - 1) / chunkPoints
		kernel.Parallel(runtime.GOMAXPROCS(0), chunks, func(_, i int) {
			chunk := at.Slice(i*chunkPoints, min((i+1)*chunkPoints, at.Len()))
			jet := e.model.Eval(chunk, e.order)
			encoded[i] = encode(encoded[i][:0], slices.Concat(chunk.Coord, [][]float64{jet.U}, jet.Grad))
		})
		for _, part := range encoded[:chunks] {
			if err := emit(part); err != nil {
				return err
			}
		}
	}
}

func (e evaluation) columnNames() []string {
	axes := e.model.Axes()
	names := append(slices.Clone(axes), "u")
	if e.order == trial.Gradients {
		for _, axis := range axes {
			names = append(names, "du_d"+axis)
		}
	}
	return names
}

// writeCSV streams the rows. The header waits for the first of them, so that a file with no good row gives no output.
func (e evaluation) writeCSV(w io.Writer) error {
	header := []byte(strings.Join(e.columnNames(), ",") + "\n")
	return evaluate(e, appendRows, func(text []byte) error {
		_, err := w.Write(append(header, text...))
		header = header[:0]
		return err
	})
}

func appendRows(text []byte, columns [][]float64) []byte {
	for i := range columns[0] {
		for _, column := range columns {
			text = append(strconv.AppendFloat(text, column[i], 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// writeArray writes the same columns as a .npy file. Its header has the number of rows, so they are all kept until the end.
func (e evaluation) writeArray(w io.Writer) error {
	var all []float64
	interleave := func(rows []float64, columns [][]float64) []float64 {
		for i := range columns[0] {
			for _, column := range columns {
				rows = append(rows, column[i])
			}
		}
		return rows
	}
	err := evaluate(e, interleave, func(rows []float64) error {
		all = append(all, rows...)
		return nil
	})
	if err != nil {
		return err
	}
	var rows mat.Dense
	width := len(e.columnNames())
	buffered := bufio.NewWriter(w)
	rows.SetRawMatrix(blas64.General{Rows: len(all) / width, Cols: width, Stride: width, Data: all})
	return cmp.Or(npy.Write(buffered, &rows), buffered.Flush())
}
