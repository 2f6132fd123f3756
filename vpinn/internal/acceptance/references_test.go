package acceptance_test

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
)

const testdata = "../../../testdata/"

func TestReferenceValues(t *testing.T) {
	file, err := os.Open(testdata + "references.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	type run struct{ name, eps string }
	var runs []run
	values := map[run][]sample{}
	for _, row := range rows[1:] {
		var xyu [3]float64
		for i := range xyu {
			if xyu[i], err = strconv.ParseFloat(row[2+i], 64); err != nil {
				t.Fatal(err)
			}
		}
		r := run{row[0], row[1]}
		if values[r] == nil {
			runs = append(runs, r)
		}
		values[r] = append(values[r], sample{at: [2]float64{xyu[0], xyu[1]}, u: xyu[2]})
	}
	for _, r := range runs {
		t.Run(r.name+"-"+r.eps, func(t *testing.T) {
			file, err := cases.Load(r.name)
			if err != nil {
				t.Fatal(err)
			}
			p, err := file.Problem(map[string]string{"eps": r.eps})
			if err != nil {
				t.Fatal(err)
			}
			res := solve(t, p, nil)
			t.Logf("%s, estimate %.1e, %d cells, %.3f s", res.Verdict, res.Estimate, res.CellCount, res.Seconds)
			if res.Verdict != vpinn.Converged {
				t.Errorf("%s with estimate %.1e; want converged", res.Verdict, res.Estimate)
			}
			for _, s := range values[r] {
				if u := res.At(s.at[:]...); !(math.Abs(u-s.u) <= 2e-6) {
					t.Errorf("u%v = %.8f; want %.8f", s.at, u, s.u)
				}
			}
		})
	}
}
