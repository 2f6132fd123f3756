package sparse

import (
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// system is a matrix as the solver takes it.
type system struct {
	starts   []int
	elements []Element
}

func newSystem(elements int) *system { return &system{[]int{0}, make([]Element, elements)} }

func (p *system) unknowns() int { return p.starts[len(p.starts)-1] }

// link adds a block to the given elements.
func (p *system) link(size int, elements ...int) {
	for _, e := range elements {
		p.elements[e].Blocks = append(p.elements[e].Blocks, len(p.starts)-1)
	}
	p.starts = append(p.starts, p.unknowns()+size)
}

// rows returns the unknowns of an element.
func (p *system) rows(e Element) (rows []int) {
	for _, b := range e.Blocks {
		for i := p.starts[b]; i < p.starts[b+1]; i++ {
			rows = append(rows, i)
		}
	}
	return rows
}

// fill gives the elements random matrices with gaps between their rows. Their
// symmetric parts are definite, so no front is near singular.
func (p *system) fill(rng *rand.Rand) *system {
	for e, element := range p.elements {
		n := len(p.rows(element))
		a := kernel.NewMatrix(n, n+e%2).Slice(0, n, 0, n)
		for i := range a.Data {
			a.Data[i] = 2*rng.Float64() - 1
		}
		for i := range n {
			a.Set(i, i, 1+2*math.Sqrt(float64(n)))
		}
		p.elements[e].Matrix = a
	}
	return p
}

func grid(nx, ny, size int) *system {
	p := newSystem(nx * ny)
	for e := range nx * ny {
		if e%nx > 0 {
			p.link(size, e-1, e)
		}
		if e >= nx {
			p.link(size, e-nx, e)
		}
	}
	return p
}

// triangles is a grid whose squares are cut along random diagonals, numbered at random.
func triangles(rng *rand.Rand, n, size int) *system {
	p, name := newSystem(2*n*n), rng.Perm(2*n*n)
	left := make([]int, n*n) // which of a square's lower and upper halves has its left side
	for q := range n * n {
		left[q] = rng.IntN(2)
		p.link(size, name[2*q], name[2*q+1])
		if q%n > 0 {
			p.link(size, name[2*q-1-left[q-1]], name[2*q+left[q]])
		}
		if q >= n {
			p.link(size, name[2*(q-n)+1], name[2*q])
		}
	}
	return p
}

// graded is a mesh of rectangles, halved at random and mostly near one corner,
// with any number of hanging nodes. Sides on the two axes have blocks too.
func graded(rng *rand.Rand, elements int, size func() int) *system {
	type box struct{ low, high [2]float64 }
	boxes := []box{{high: [2]float64{1, 1}}}
	for len(boxes) < elements {
		e, axis := rng.IntN(len(boxes)), rng.IntN(2)
		if b := boxes[e]; rng.Float64() > b.low[0]+b.low[1] {
			b.low[axis] = (b.low[axis] + b.high[axis]) / 2
			boxes[e].high[axis] = b.low[axis]
			boxes = append(boxes, b)
		}
	}
	p := newSystem(elements)
	for e, a := range boxes {
		for axis := range 2 {
			if a.low[axis] == 0 {
				p.link(size(), e)
			}
			for other, b := range boxes {
				if a.high[axis] == b.low[axis] && max(a.low[1-axis], b.low[1-axis]) < min(a.high[1-axis], b.high[1-axis]) {
					p.link(size(), e, other)
				}
			}
		}
	}
	return p
}

// dissectionFlops is the cost of nested dissection of the part [x0, x1) × [y0, y1)
// of an n × n grid with blocks of one unknown.
func dissectionFlops(n, x0, x1, y0, y1 int) float64 {
	if x1-x0 < y1-y0 {
		x0, x1, y0, y1 = y0, y1, x0, x1
	}
	if x1-x0 == 1 {
		return 0
	}
	m, middle := (y1-y0)*(min(x0, 1)+min(n-x1, 1))+(x1-x0)*(min(y0, 1)+min(n-y1, 1)), (x0+x1)/2
	return frontFlops(float64(y1-y0), float64(m)) + dissectionFlops(n, x0, middle, y0, y1) + dissectionFlops(n, middle, x1, y0, y1)
}
