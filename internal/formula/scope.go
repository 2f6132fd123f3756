// Package formula reads formulas in x and y, differentiates them and compiles
// them to functions. Some may also use the time, a normal, a region or the variable
// of a curve (inputs.go), the solution (solution.go) or a table (table.go).
//
// Text is split into tokens (token.go) and parsed
// (parser.go) to a graph in which equal subexpressions
// are one node (graph.go). A formula is evaluated in the order it was written:
// rearranging it could overflow or cancel.
package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The limits are stated in docs/problem-file.md.
const (
	maxTokens  = 6000  // per formula
	maxNesting = 100   // of parentheses
	maxName    = 64    // characters
	maxNodes   = 20000 // per Scope, derivatives included

	maxScopeTokens = 30000  // bounds the time spent parsing
	maxScopeSlots  = 100000 // bounds the time spent compiling formulas that share a large parameter
)

var errTooLarge = fmt.Errorf("the formulas, with their parameters and derivatives, need more than %d operations; simplify them", maxNodes)

// Scope holds named formulas and everything that was parsed with them. It is
// not safe for concurrent use; the functions compiled from it are.
type Scope struct {
	graph
	dim          int
	hasTime      bool
	hasCurves    bool
	isActivation bool
	tokens       int // parsed so far
	definitions  map[string]*definition
	names        []string // of the definitions, in order
	resolving    []string // the definitions being parsed, outermost first
}

type definition struct {
	text     string
	expr     Expr // zero until parsed
	used     bool
	withheld error // of a formula that uses the name
}

// DefinitionError is a fault in a named formula, found while parsing it or a
// formula that uses it.
type DefinitionError struct {
	Name string
	Err  error
}

func (e *DefinitionError) Error() string { return e.Name + ": " + e.Err.Error() }

// NewScope returns a scope whose formulas may use the first dim of x and y.
func NewScope(dim int) *Scope {
	return &Scope{graph: newGraph(), dim: dim, definitions: map[string]*definition{}}
}

// Define names a formula. It is parsed at its first use, so definitions may
// come in any order.
func (s *Scope) Define(name, text string) error {
	if !namePattern.MatchString(name) || utf8.RuneCountInString(name) > maxName {
		return fmt.Errorf("a name is a letter and then letters, digits or _, at most %d in all", maxName)
	}
	if meaning := s.reserved(name); meaning != "" {
		return fmt.Errorf("%s is already %s; choose another name", name, meaning)
	}
	if s.definitions[name] != nil {
		return fmt.Errorf("%s is already defined; choose another name", name)
	}
	s.definitions[name] = &definition{text: text}
	s.names = append(s.names, name)
	return nil
}

// reserved returns what a built-in name stands for, or "" if the name is free.
func (s *Scope) reserved(name string) string {
	switch _, isConstant := constants[name]; {
	case slices.Contains(coordinates, name):
		return "a coordinate"
	case name == "u":
		return "the solution"
	case name == timeVariable && s.hasTime:
		return "the time"
	case isConstant:
		return "a constant"
	case functions[name] != opConst && !slices.Contains(unreserved, name):
		return "a function"
	case synonyms[name] != "":
		return "a way to write " + synonyms[name]
	}
	return ""
}

// isFunction reports whether a name is that of a function, and no definition has taken it.
func (s *Scope) isFunction(name string) bool {
	return functions[name] != opConst && s.definitions[name] == nil
}

// Lookup returns the formula that was defined with this name. Its error is a
// *DefinitionError.
func (s *Scope) Lookup(name string) (Expr, error) {
	def := s.definitions[name]
	if def.expr.node != nil {
		return def.expr, nil
	}
	if i := slices.Index(s.resolving, name); i >= 0 {
		cycle := strings.Join(s.resolving[i:], " → ") + " → " + name
		return Expr{}, &DefinitionError{name, fmt.Errorf("is defined by itself (%s); give one of these a value", cycle)}
	}
	s.resolving = append(s.resolving, name)
	expr, err := s.Parse(def.text)
	s.resolving = s.resolving[:len(s.resolving)-1]
	if _, located := errors.AsType[*DefinitionError](err); err != nil && !located {
		err = &DefinitionError{name, err}
	}
	def.expr = expr
	return expr, err
}

// Withhold makes it an error for a formula to use a defined name, until it is called with nil.
func (s *Scope) Withhold(name string, err error) { s.definitions[name].withheld = err }

// Used reports whether a formula parsed so far refers to the defined name.
func (s *Scope) Used(name string) bool { return s.definitions[name].used }

// Constant evaluates a formula without variables, such as "1/200" or "2*pi".
func Constant(text string) (float64, error) {
	expr, err := NewScope(0).Parse(text)
	if err != nil {
		return 0, err
	}
	return expr.Constant()
}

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

// AtTime returns the formula with a number in the place of t.
func (e Expr) AtTime(t float64) Expr {
	e.node = e.graph.substitute(e.node, opT, e.graph.number(t))
	return e
}

// Plus returns e + other.
func (e Expr) Plus(other Expr) Expr { return e.derive(e.graph.add(e.node, other.node)) }

// Times returns e · other.
func (e Expr) Times(other Expr) Expr { return e.derive(e.graph.mul(e.node, other.node)) }

// Scale returns factor · e.
func (e Expr) Scale(factor float64) Expr {
	return e.derive(e.graph.mul(e.graph.number(factor), e.node))
}

func (e Expr) derive(n *node) Expr { return Expr{graph: e.graph, node: n, derived: true} }
