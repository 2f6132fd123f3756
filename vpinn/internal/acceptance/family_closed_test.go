package acceptance_test

// Families in 2D whose plain data has a solution in closed form.

import (
	"fmt"
	"math"
)

// singular has a point on Y = 0 at which the data jumps, or turns from Neumann to Dirichlet.
func singular(r dice) *model {
	m := &model{size: []float64{r.side(), r.side()}, eps: 1, gain: 10}
	at := short(m.size[0] * r.uniform(0.2, 0.8))
	m.param("dx", "X - %v", at)
	m.param("theta", "atan2(abs(Y), dx)") // a mirrored Y is −0 on the wall
	m.sides = [4][]condition{dirichlet("v"), dirichlet("v"), {{where: "dx < 0", flux: true, value: "0"}, {value: "0"}}, dirichlet("v")}
	m.marks = [2][]mark{{{at, 1e-7}}, {{0, 1e-7}}}
	theta := func(x, y float64) float64 { return math.Atan2(math.Abs(y), x-at) }
	// root is √r sin(θ/2), which is harmonic.
	root := func(x, y float64) float64 { return math.Sqrt(math.Hypot(x-at, y)) * math.Sin(theta(x, y)/2) }
	const rootFormula = "sqrt(hypot(dx, Y))*sin(theta/2)"
	switch r.IntN(3) {
	case 0:
		m.param("v", "theta/pi")
		m.sides[2] = dirichlet("(dx < 0)")
		m.sides[3] = []condition{{flux: true, alpha: 2, value: "dx/(dx^2 + Y^2)/pi + 2*v"}}
		m.u = func(x, y float64) float64 { return theta(x, y) / math.Pi }
	case 1:
		m.param("v", rootFormula)
		m.u = root
	case 2: // flow past the leading edge of a plate
		m.eps, m.b[0] = r.decades(-2.5, 0), "1"
		m.param("v", "erf(%s/sqrt(%v))", rootFormula, m.eps)
		m.u = func(x, y float64) float64 { return math.Erf(root(x, y) / math.Sqrt(m.eps)) }
	}
	return m
}

// rotation turns about a point, rigidly or not, with a uniform and a bell-shaped
// source there. Only diffusion carries them across the closed streamlines.
func rotation(r dice) *model {
	m := &model{size: []float64{1, r.side()}, eps: r.decades(-8, 0)}
	centre, width := [2]float64{r.uniform(0.3, 0.7), short(m.size[1] * r.uniform(0.3, 0.7))}, r.decades(-1.5, -0.5)
	level, height := r.signed(0.2, 2), r.pick(0, r.signed(0.2, 2))
	m.param("dx", "X - %v", centre[0])
	m.param("dy", "Y - %v", centre[1])
	m.param("r2", "dx^2 + dy^2")
	m.param("spin", "%v*(1 + %v*r2)", r.signed(0.5, 2), r.pick(0, r.uniform(-0.3, 1)))
	bell := times(height, fmt.Sprintf("exp(-r2/%v^2)", width))
	m.param("v", "%v*r2 + %s", -level, bell)
	m.b = [2]string{"-spin*dy", "spin*dx"}
	m.f = times(4*m.eps, fmt.Sprintf("%v + %s*(1 - r2/%[3]v^2)/%[3]v^2", level, bell, width))
	m.sides = [4][]condition{dirichlet("v"), dirichlet("v"), dirichlet("v"), dirichlet("v")}
	m.marks = [2][]mark{{{centre[0], width}}, {{centre[1], width}}}
	m.gain = 1 + 0.1/m.eps
	m.u = func(x, y float64) float64 {
		r2 := math.Pow(math.Hypot(x-centre[0], y-centre[1]), 2)
		return -level*r2 + height*math.Exp(-r2/(width*width))
	}
	return m
}
