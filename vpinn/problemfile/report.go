package problemfile

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// quantity is the source of a [vpinn.Quantity].
type quantity struct {
	name              string
	kind              string // one of quantityKinds
	over              []string
	integrand, factor *source
	points            [][]*source
}

var quantityKinds = []string{"flux", "integral", "at", "cut"}

const quantityExample = "{flux: left}, {integral: u}, {at: [4, 1]} or {cut: [[4, 0], [4, 3]]}"

func (f *File) readReport(v value) error {
	entries, err := f.section(v, "report: {mass: {integral: u}}", keySet{isOpen: true})
	if err != nil {
		return err
	}
	for _, e := range entries {
		q, err := f.readQuantity(e)
		if err != nil {
			return err
		}
		f.report = append(f.report, q)
	}
	return nil
}

func (f *File) readQuantity(named entry) (q quantity, err error) {
	q.name = named.name
	example := quantityExample
	if slices.Contains(quantityKinds, q.name) && named.node.Kind != yaml.MappingNode {
		example = fmt.Sprintf("a name of your own first, as in result: {%s: …}", q.name)
	}
	entries, err := named.entries(example, append(slices.Clone(quantityKinds), "over", "factor")...)
	if err != nil {
		return q, err
	}
	for _, e := range entries {
		if slices.Contains(quantityKinds, e.name) {
			if q.kind != "" {
				return q, e.errorf("a second quantity under one name; give each a name of its own")
			}
			q.kind = e.name
		}
		switch e.name {
		case "flux", "over":
			q.over, err = f.readBoundaryNames(e.value)
		case "integral":
			q.integrand, err = e.formula()
		case "factor":
			q.factor, err = e.formula()
		case "at":
			err = f.addPoint(&q, e.value)
		case "cut":
			err = f.readCut(&q, e.value)
		}
		if err != nil {
			return q, err
		}
	}
	if over, has := find(entries, "over"); has && q.kind != "integral" {
		return q, over.errorf("over goes with an integral; write {integral: u, over: left}, or {flux: left}")
	}
	if q.kind == "" {
		return q, named.errorf("no quantity is given; write %s", quantityExample)
	}
	return q, nil
}

// readBoundaryNames reads one name, or a list of them.
func (f *File) readBoundaryNames(v value) (names []string, err error) {
	items := []value{v}
	if v.node.Kind == yaml.SequenceNode {
		items, err = v.items(maxItems)
	}
	for _, item := range items {
		names = append(names, standardName(item.node.Value, append(slices.Clone(f.names), "all")))
	}
	if err == nil && (len(names) == 0 || slices.Contains(names, "")) {
		err = v.errorf("expected the name of a boundary, or a list of them; write %s: left, or %[1]s: [left, top]", v.name())
	}
	return names, err
}

func (f *File) addPoint(q *quantity, v value) error {
	example := f.byDim("0.5", "[4, 1]")
	if q.kind == "cut" {
		example = f.byDim("[0, 1]", "[[4, 0], [4, 3]]")
	}
	if f.isUnsteady() {
		example += ", without the time"
	}
	point, err := v.formulas(f.dim(), example)
	q.points = append(q.points, point)
	return err
}

func (f *File) readCut(q *quantity, v value) error {
	example := f.byDim("cut: [0, 1]", "cut: [[4, 0], [4, 3]]")
	ends, err := v.list(maxItems, example)
	if err != nil {
		return err
	}
	if len(ends) != 2 {
		return v.errorf("expected the two ends of a line, found %d items; write %s", len(ends), example)
	}
	if err := f.addPoint(q, ends[0]); err != nil {
		return err
	}
	return f.addPoint(q, ends[1])
}

// setReport sets p.Report, and adds it to the Identity.
func (b *builder) setReport(p *vpinn.Problem) {
	for _, q := range b.report {
		points := make([][]float64, len(q.points))
		for i, point := range q.points {
			for _, coordinate := range point {
				points[i] = append(points[i], b.constant(coordinate))
			}
		}
		var out vpinn.Quantity
		switch q.kind {
		case "flux":
			out = vpinn.FluxThrough(q.name, q.over...)
		case "at":
			out = vpinn.Probe(q.name, points[0]...)
		case "cut":
			out = vpinn.Cut(q.name, points[0], points[1])
		default:
			out = b.integral(q)
		}
		out.Factor = b.constant(q.factor)
		if q.factor != nil && out.Factor == 0 && b.err == nil {
			b.err = q.factor.errorf("the factor is zero; give another, or leave it out")
		}
		p.Report = append(p.Report, out)
		if b.isUnsteady() && b.err == nil {
			p.Identity += fmt.Sprintf(" %s %q %v %x", q.kind, q.over, points, formula.Digest(b.formulas([]*source{q.integrand})...))
		}
	}
}

func (b *builder) integral(q quantity) (out vpinn.Quantity) {
	allowed := pointInTime | formula.Solution
	if q.over != nil {
		allowed |= formula.Normal
	}
	if e, ok := b.parse(q.integrand, allowed); ok {
		out = vpinn.Integral(q.name, b.term(q.integrand, e, 0), q.over...)
		out.Probes = probes([]formula.Expr{e}, false)
	}
	return out
}
