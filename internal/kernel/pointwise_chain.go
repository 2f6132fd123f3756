package kernel

// Chain applies the chain rule to jets z, for a function F whose derivatives at their values are given.
// With weights w for the channels of F(z), their weighted sum is w[value]·F + k₁F′ + k₂F″.
type Chain struct {
	In     Jets
	Slopes [2]Matrix // F′ and F″, as far as the order of In needs them
}

func (c *Chain) operands() (o chainOperands) {
	c.In.bind(&o.in)
	o.f = [2]strip{c.Slopes[0].rowsFrom(0, 1), c.Slopes[1].rowsFrom(0, 1)}
	return o
}

// Forward sets the channels of F(z), all but the values.
func (c *Chain) Forward(out Jets) {
	if c.In.Order > 0 {
		o := c.operands()
		out.bind(&o.out)
		o.slopes(c.In.Order, c.In.Rows, c.In.Points)
	}
}

// Factors sets k₁ and, at order 2, k₂.
func (c *Chain) Factors(k *[2]Matrix, w Jets) {
	if c.In.Order > 0 {
		o := c.operands()
		w.bind(&o.w)
		o.k = [2]strip{k[0].rowsFrom(0, 1), k[1].rowsFrom(0, 1)}
		o.factors(c.In.Order, c.In.Rows, c.In.Points)
	}
}

// Adjoint replaces the weights of all channels but the values by those for the channels of z.
func (c *Chain) Adjoint(w Jets) {
	if c.In.Order > 0 {
		o := c.operands()
		w.bind(&o.w)
		o.adjoint(c.In.Order, c.In.Rows, c.In.Points)
	}
}
