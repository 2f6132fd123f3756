package export

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/hpvpinn/hpvpinn/internal/ledger"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

const (
	seriesName, seriesFolder = "solution.pvd", "solution-series"
	seriesSteps              = 20
	// mostAtOnce limits the files that are made in parallel, and so their memory.
	mostAtOnce = 4
	// framePoints keeps each file of the series to some 6 MB.
	framePoints = 1 << 16
)

// pvdFile is ParaView's list of the files of a series in time.
type pvdFile struct {
	XMLName xml.Name   `xml:"VTKFile"`
	Type    string     `xml:"type,attr"`
	Version string     `xml:"version,attr"`
	Frames  []pvdFrame `xml:"Collection>DataSet"`
}

type pvdFrame struct {
	Time float64 `xml:"timestep,attr"`
	File string  `xml:"file,attr"`
}

// series returns a VTU file for each of some evenly spaced times, and then their list. A steady result has none.
func series(problem *vpinn.Problem, res *vpinn.Result) ([]ledger.File, error) {
	if !res.IsUnsteady() {
		return nil, nil
	}
	times := sampling.Times(res.Time, seriesSteps)
	gridAt := func(i int) *grid { return join(lattices(res.Snapshot(times[i]), framePoints)) }
	if len(res.Domain) == 2 { // x and t
		nodes := sampling.ProfileNodes(res, times)
		gridAt = func(i int) *grid {
			return join([]mesh.Lattice{{Points: mesh.Scatter(nodes[i]), Shape: [2]int{len(nodes[i]), 1}}})
		}
	}
	files := make([]ledger.File, len(times))
	list := pvdFile{Type: "Collection", Version: "0.1"}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i, t := range times {
		name := fmt.Sprintf("%s/%02d.vtu", seriesFolder, i)
		list.Frames = append(list.Frames, pvdFrame{t, name})
		group.Go(func() error {
			var data bytes.Buffer
			err := gridAt(i).fillAt(problem, res, t).writeVTU(&data)
			files[i] = ledger.File{Name: name, Data: data.Bytes()}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err := writeXML(&data, list)
	return append(files, ledger.File{Name: seriesName, Data: data.Bytes()}), err
}
