package formula

import (
	"fmt"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Expr is a formula of a Scope. Only formulas of one Scope can be combined.
type Expr struct {
	graph     *graph
	node      *node
	condition bool // a comparison, or made of them; its value is 1 or 0
	derived   bool // made from other formulas, and not parsed
}

// Constant returns the formula's value, which must be finite and the same everywhere.
func (e Expr) Constant() (float64, error) {
	if err := e.Check(0); err != nil {
		return 0, err
	}
	v := e.node.value
	if !num.Finite(v) {
		return 0, fmt.Errorf("must be a finite number, but is %v", v)
	}
	return v, nil
}

// IsCondition reports whether the formula is a comparison or a region, or is made of them.
func (e Expr) IsCondition() bool { return e.condition }

// IsZero reports whether the formula is the constant 0.
func (e Expr) IsZero() bool { return e.node.is(0) }

// Equals reports whether two formulas are the same operations in the same order.
func (e Expr) Equals(other Expr) bool { return e.node == other.node }

// Diff returns the partial derivative by X, Y, U or T. At a kink or a jump it is that of
// the branch which gives the value.
func (e Expr) Diff(by int) Expr { return e.derive(e.graph.diff(e.node, by)) }

// At returns the formula with a number in the place of an argument, such as X.
func (e Expr) At(argument int, v float64) Expr {
	e.node = e.graph.substitute(e.node, opX+op(argument), e.graph.number(v))
	return e
}

// AtTime returns the formula with a number in the place of t.
func (e Expr) AtTime(t float64) Expr { return e.At(T, t) }

// Plus returns e + other.
func (e Expr) Plus(other Expr) Expr { return e.derive(e.graph.add(e.node, other.node)) }

// Times returns e · other.
func (e Expr) Times(other Expr) Expr { return e.derive(e.graph.mul(e.node, other.node)) }

// Scale returns factor · e.
func (e Expr) Scale(factor float64) Expr {
	return e.derive(e.graph.mul(e.graph.number(factor), e.node))
}

func (e Expr) derive(n *node) Expr { return Expr{graph: e.graph, node: n, derived: true} }
