package formula

import (
	"errors"
	"fmt"
	"strings"
)

// maxActivationParams and maxActivationNodes are stated in docs/trial-spaces.md.
const maxActivationParams, maxActivationNodes = 32, 5000

// Activation is a function F of z and of trainable parameters, compiled for batches of neurons.
type Activation struct {
	Starts []float64 // of the parameters

	orders [3]*rowProgram // by the highest derivative in z that the forward pass gives
}

// An activation has no point, so it borrows the leaves of the arguments: one for z, and the three from opFactor
// on for the factors k of F, F′ and F″. A parameter is the leaf opS with its index as the value.
const opZ, opFactor, opParameter = opX, opY, opS

// ParseActivation reads a formula in z, followed by ";NAME=START" for each of its parameters.
func ParseActivation(text string) (*Activation, error) {
	s := NewScope(0)
	s.isActivation = true
	s.graph.mayCancel = true
	_ = s.defineAs("z", s.value(s.graph.call(opZ))) // the name is free
	body, list, _ := strings.Cut(text, ";")
	params, starts, err := s.defineParameters(list)
	if err != nil {
		return nil, err
	}
	f, err := s.Parse(body)
	if err != nil {
		return nil, err
	}
	if !f.Uses(1 << opZ) {
		return nil, errors.New("it does not depend on z; write one such as sin(z)")
	}
	for _, name := range s.names[1:] {
		if !s.Used(name) {
			return nil, fmt.Errorf("the formula does not use the parameter %s", name)
		}
	}
	a := &Activation{Starts: starts}
	return a, a.compile(s.graph, f.node, params)
}

// defineParameters reads "NAME=START;NAME=START", and returns the leaf and the start of each.
func (s *Scope) defineParameters(list string) (leaves []*node, starts []float64, err error) {
	for part := range strings.SplitSeq(list, ";") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		name, value, found := strings.Cut(part, "=")
		if !found {
			return nil, nil, fmt.Errorf("expected NAME=START after \";\", not %q", part)
		}
		name = strings.TrimSpace(name)
		leaf := s.graph.intern(opParameter, [3]*node{}, float64(len(leaves)))
		start, err := Constant(value)
		if err == nil {
			err = s.defineAs(name, s.value(leaf))
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		leaves = append(leaves, leaf)
		starts = append(starts, start)
	}
	if len(leaves) > maxActivationParams {
		return nil, nil, fmt.Errorf("it has %d parameters, and the limit is %d", len(leaves), maxActivationParams)
	}
	return leaves, starts, nil
}

// compile makes a program for each order. Its first pass gives F and its derivatives in z.
// Its second gives the derivatives of Σ kᵢ·F⁽ⁱ⁾ in z, and then in each parameter.
func (a *Activation) compile(g *graph, f *node, params []*node) error {
	derivatives := []*node{f}
	for range len(a.orders) {
		derivatives = append(derivatives, g.diff(derivatives[len(derivatives)-1], X))
	}
	terms := [][]*node{derivatives[1:]} // of each result of the second pass
	for _, p := range params {
		by := g.diffByLeaf(p, derivatives[:len(a.orders)]...)
		terms = append(terms, []*node{by[derivatives[0]], by[derivatives[1]], by[derivatives[2]]})
	}
	if g.full || len(g.nodes) > maxActivationNodes {
		return fmt.Errorf("with its derivatives it needs more than %d operations; simplify it", maxActivationNodes)
	}
	for order := range a.orders {
		var sums []*node
		for _, list := range terms {
			sum := g.number(0)
			for i, term := range list[:order+1] {
				sum = g.add(sum, g.mul(g.call(opFactor+op(i)), term))
			}
			sums = append(sums, sum)
		}
		a.orders[order] = compileRows(g, byReciprocal, derivatives[:order+1], sums)
	}
	return nil
}

// Neurons evaluates an activation on a row of points for each neuron. It is for one goroutine.
type Neurons struct {
	orders [3]rowMachine
	order  int // of the latest Forward
}

// NewNeurons returns the working memory for a layer of count neurons.
func (a *Activation) NewNeurons(count int) *Neurons {
	n := new(Neurons)
	for order, p := range a.orders {
		n.orders[order] = rowMachine{program: p, rows: count}
	}
	return n
}

// Load takes the first parameter of every neuron, then the second, and so on. It keeps the slice.
func (n *Neurons) Load(params []float64) {
	for order := range n.orders {
		n.orders[order].load(params)
	}
}

// Forward returns F and its derivatives up to an order. They last until the next call, and z must too.
func (n *Neurons) Forward(z Rows, order int) []Rows {
	n.order = order
	return n.orders[order].run(0, opZ, z)
}

// Backward returns the derivatives of Σ kᵢ·F⁽ⁱ⁾ at the points of the latest Forward: in z, and then in each parameter.
func (n *Neurons) Backward(k ...Rows) []Rows {
	return n.orders[n.order].run(1, opFactor, k[:n.order+1]...)
}
