package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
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
	graph        *graph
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
	withheld error // if not nil, the error of any formula that uses the name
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

// defineAs is Define for a formula that has no text.
func (s *Scope) defineAs(name string, e Expr) error {
	if err := s.Define(name, ""); err != nil {
		return err
	}
	s.definitions[name].expr = e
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
