package vpinn

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func FuzzCanonicalJSONIsThatOfTheLibrary(f *testing.F) {
	for _, text := range []string{
		` { "b" : [1.0, -0, -0.0, 1e-07, 1E21, 1e20, 0.000001, 9e-7, -1.5e-300, 9007199254740993, [], {}], "a": null, "B": [true,false] }`,
		`{"a":1,"a":{"z":"x-0,","é":"<\"\\\u0041\/\ud800","":-0},"\u0061b":["",":,]"]}`,
		`[1e999]`, `-0`, `{"a":[1,`, `{"`, `[}`, "",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := canonicalJSON(text)
		var value any
		if json.Unmarshal(text, &value) != nil {
			return
		}
		want, _ := json.Marshal(value)
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		unsigned := strings.NewReplacer("-0,", "0,", "-0]", "0]", "-0}", "0}").Replace(string(want))
		if modelChecksum(got) != fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(unsigned))) {
			t.Errorf("the sum is not that of %s", unsigned)
		}
	})
}

func BenchmarkModelFile(b *testing.B) {
	problem := &Problem{
		Domain: mesh.Rect(0, 1, 0, 1), Eps: 1, Time: mesh.Interval{Max: 1},
		ExactTerm: law.Unsteady(func(x, y, t float64) float64 { return 1 / (1.2 + x*y - t) }),
	}
	res, err := Solve(b.Context(), problem, &Settings{Tol: 1e-4})
	if err != nil {
		b.Fatal(err)
	}
	data := savedModel(b, res.Model)
	for name, step := range map[string]func() error{
		"save": func() error { return res.Save(io.Discard) },
		"load": func() error { _, err := LoadModel(bytes.NewReader(data)); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
