package problemfile

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const tensorExample = "[Kxx, Kyy] or [[Kxx, Kxy], [Kxy, Kyy]]"

var errTensor = errors.New("eps is a tensor here, so it has no one value in a formula; name its entries under params, and use those")

// diffusion is the source of K. Its entries are a scalar; Kxx and Kyy; or Kxx, Kyy, Kxy and Kyx.
type diffusion struct {
	place
	entries []*source
}

// fromRows returns the tensor with these two rows.
func fromRows(at place, first, second []*source) diffusion {
	return diffusion{at, []*source{first[0], second[1], first[1], second[0]}}
}

func readDiffusion(v value, dim int) (diffusion, error) {
	if v.node.Kind != yaml.SequenceNode || v.isLoneDash() {
		scalar, err := v.formula()
		return diffusion{v.place, []*source{scalar}}, err
	}
	if dim == 1 {
		scalar, err := v.formulas(1, "1e-3, or give the domain a y")
		return diffusion{v.place, scalar}, err
	}
	rows, err := v.items(maxItems)
	if err != nil {
		return diffusion{}, err
	}
	if len(rows) != 2 || rows[0].node.Kind != yaml.SequenceNode {
		diagonal, err := v.formulas(2, tensorExample)
		return diffusion{v.place, diagonal}, err
	}
	first, errFirst := rows[0].formulas(2, tensorExample)
	second, errSecond := rows[1].formulas(2, tensorExample)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return diffusion{}, err
	}
	return fromRows(v.place, first, second), nil
}

// splitDiffusion is readDiffusion for the text of an override.
func splitDiffusion(s *source, dim int) (diffusion, error) {
	items := s.items()
	switch {
	case items == nil:
		return diffusion{s.place, []*source{s}}, nil
	case len(items) != dim:
	case dim == 1 || items[0].items() == nil && items[1].items() == nil:
		return diffusion{s.place, items}, nil
	case len(items[0].items()) == 2 && len(items[1].items()) == 2:
		return fromRows(s.place, items[0].items(), items[1].items()), nil
	}
	return diffusion{}, errors.New("expected one formula or, in 2D, " + tensorExample)
}

// items returns the members of a text in [ ], without their quotes, and nil for any other text.
func (s *source) items() (items []*source) {
	inner, opens := strings.CutPrefix(strings.TrimSpace(s.text), "[")
	inner, closes := strings.CutSuffix(inner, "]")
	if !opens || !closes {
		return nil
	}
	for _, text := range formula.SplitList(inner) {
		items = append(items, &source{s.place, strings.Trim(text, ` "'`)})
	}
	return items
}

// parseDiffusion sets b.k to as few entries as state K. The name eps, which is defined as the
// first entry, may be used only if that is the whole of it.
func (b *builder) parseDiffusion() {
	entries := b.diffusion.entries
	if b.err != nil {
		return
	}
	if len(entries) > 1 {
		b.scope.Withhold("eps", errTensor)
	} else {
		scalar, err := b.scope.Lookup("eps")
		b.parsed[entries[0]] = scalar
		b.check(entries[0], err)
	}
	for _, s := range entries {
		b.parse(s, pointInTime|formula.Solution)
	}
	if b.err != nil {
		return
	}
	b.k = entries[:min(len(entries), 3)]
	if len(b.k) == 3 && b.parsed[b.k[2]].IsZero() {
		b.k = b.k[:2]
	}
	if len(b.k) == 2 && b.parsed[b.k[0]].Equals(b.parsed[b.k[1]]) {
		b.k = b.k[:1]
		b.scope.Withhold("eps", nil)
	}
}

// setDiffusion sets p.Eps or p.Terms.K.
func (b *builder) setDiffusion(p *vpinn.Problem) {
	if b.err != nil {
		return
	}
	b.checkSymmetric(p)
	if k := b.parsed[b.k[0]]; len(b.k) == 1 && !k.Uses(pointInTime|formula.Solution) {
		p.Eps = b.constant(b.k[0])
		return
	}
	for _, s := range b.k {
		p.Terms.K = append(p.Terms.K, b.withGradient(s))
	}
}

// checkSymmetric compares Kxy with Kyx by their values, since s*c and c*s are different formulas.
func (b *builder) checkSymmetric(p *vpinn.Problem) {
	const rounding = 1e-12 // of the diagonal
	entries := b.diffusion.entries
	if len(entries) < 4 || b.parsed[entries[2]].Equals(b.parsed[entries[3]]) {
		return
	}
	var k [4]law.Term
	for i, s := range entries {
		k[i] = b.term(s, b.parsed[s], 0)
	}
	times := sampleTimes(p)
	for i, at := range samples(p, times[0]) {
		for _, u := range []float64{-0.7, 0.3, 1.9, 310} { // of either sign, and a temperature in kelvin
			s := law.State{X: at[0], Y: at[1], T: times[i%len(times)], U: u}
			xy, yx := k[2].At(s), k[3].At(s)
			if b.err == nil && math.Abs(xy-yx) > rounding*(math.Sqrt(math.Abs(k[0].At(s)*k[1].At(s)))+math.Abs(xy)) {
				b.err = entries[3].errorf("the tensor is not symmetric: at %v Kxy is %.10g and Kyx is %.10g; "+
					"write the same formula for both", at, xy, yx)
			}
		}
	}
}
