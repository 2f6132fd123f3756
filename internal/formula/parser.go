package formula

import (
	"errors"
	"fmt"
)

// Parse reads a formula. A fault in a definition that it uses is a *DefinitionError.
func (s *Scope) Parse(text string) (Expr, error) { return s.parse(text, false) }

func (s *Scope) parse(text string, isCurve bool) (Expr, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return Expr{}, err
	}
	s.tokens += len(tokens)
	if s.tokens > maxScopeTokens {
		return Expr{}, fmt.Errorf("the formulas together have more than %d numbers, names and operators; shorten them", maxScopeTokens)
	}
	if err := s.checkOrder(tokens); err != nil {
		return Expr{}, err
	}
	p := parser{scope: s, tokens: tokens, isCurve: isCurve}
	e, err := p.choice()
	switch {
	case err != nil:
		return Expr{}, err
	case len(p.tokens) > 0:
		return Expr{}, errChoice
	case s.graph.full:
		return Expr{}, errTooLarge
	}
	return e, nil
}

// The precedences, from the loosest to the tightest. A choice, "a ? b : c", is looser than all.
const (
	precOr = iota + 1
	precAnd
	precComparison
	precSum
	precNot
	precProduct
	precSign
	precPower
)

// infix describes an operator between two operands.
type infix struct {
	precedence int
	op         op
	swapped    bool // a > b is stored as b < a
}

// Conditions are 0 or 1, so "and" is their minimum and "or" their maximum.
var infixes = map[string]infix{
	"||": {precOr, opMax, false},
	"&&": {precAnd, opMin, false},
	"==": {precComparison, opEqual, false}, "!=": {precComparison, opUnequal, false},
	"<": {precComparison, opLess, false}, "<=": {precComparison, opLessEq, false},
	">": {precComparison, opLess, true}, ">=": {precComparison, opLessEq, true},
	"+": {precSum, opAdd, false}, "-": {precSum, opSub, false},
	"*": {precProduct, opMul, false}, "/": {precProduct, opDiv, false}, "%": {precProduct, opMod, false},
	"^": {precPower, opPow, false},
}

// chains reports whether the operator may be part of a chain such as 0 < x <= 1.
func (o infix) chains() bool { return o.op == opLess || o.op == opLessEq }

var (
	// After checkOrder, only "?" and ":" can be out of place.
	errChoice = errors.New(`cannot read the formula; write a choice as where(condition, a, b) or "condition ? a : b"`)
	// "not y > 0" is not (y > 0) in Python, and (not y) > 0 in C and MATLAB.
	errNot = errors.New("not applies to a whole condition in parentheses; write not (y > 0), or where(not (y > 0), 1, 0) for a number")
)

// parser builds the nodes of a formula by precedence climbing. Its tokens have passed checkOrder.
//
//	choice  = binary [ "?" choice ":" choice ]
//	binary  = unary { operator unary }
//	unary   = ( "+" | "-" | "!" ) binary | primary
//	primary = number | name | name "(" choice { "," choice } ")" | "(" choice ")"
type parser struct {
	scope   *Scope
	tokens  []token // those not yet read
	isCurve bool
}

// operand is a part of a formula.
type operand struct {
	Expr
	isBareNot bool // it is "not …" with no parentheses round it
}

// peek returns the text of the next token, or "" at the end.
func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

func (p *parser) next() token {
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

// accept reads the next token if it is the given symbol.
func (p *parser) accept(symbol string) bool {
	if p.peek() != symbol {
		return false
	}
	p.next()
	return true
}

func (p *parser) choice() (Expr, error) {
	condition, err := p.binary(precOr)
	if err != nil || !p.accept("?") {
		return condition.Expr, err
	}
	then, err := p.choiceBefore(":")
	if err != nil {
		return Expr{}, err
	}
	otherwise, err := p.choice()
	if err != nil {
		return Expr{}, err
	}
	return p.scope.apply(opWhere, condition.Expr, then, otherwise)
}

// choiceBefore reads a choice and the symbol that ends it.
func (p *parser) choiceBefore(end string) (Expr, error) {
	e, err := p.choice()
	if err == nil && !p.accept(end) {
		return Expr{}, errChoice
	}
	return e, err
}

// binary reads operands that are joined by operators of at least some precedence.
func (p *parser) binary(precedence int) (operand, error) {
	left, err := p.unary()
	for err == nil && infixes[p.peek()].precedence >= precedence {
		if infixes[p.peek()].chains() {
			left, err = p.chain(left)
		} else {
			left, _, err = p.operation(left)
		}
	}
	return left, err
}

// chain reads "< b < c" after a, as a < b and b < c.
func (p *parser) chain(a operand) (operand, error) {
	all, last, err := p.operation(a)
	for err == nil && infixes[p.peek()].chains() {
		var link operand
		link, last, err = p.operation(last)
		if err == nil {
			all, err = p.scope.combine(infixes["&&"], all, link)
		}
	}
	return all, err
}

// operation reads an operator and its right operand.
func (p *parser) operation(left operand) (result, right operand, err error) {
	operator := infixes[p.next().text]
	tighter := operator.precedence + 1
	if operator.op == opPow { // which groups to the right
		tighter = precPower
	}
	right, err = p.binary(tighter)
	if err == nil {
		result, err = p.scope.combine(operator, left, right)
	}
	return result, right, err
}

func (p *parser) unary() (operand, error) {
	s := p.scope
	switch p.peek() {
	case "+", "-":
		isMinus := p.next().text == "-"
		a, err := p.binary(precSign)
		if err != nil {
			return operand{}, err
		}
		if isMinus {
			a.node = s.graph.call(opNeg, a.node)
		}
		return operand{Expr: s.value(a.node)}, nil
	case "!":
		p.next()
		a, err := p.binary(precNot)
		if err != nil {
			return operand{}, err
		}
		if !a.condition {
			return operand{}, errNot
		}
		return operand{Expr: s.truthValue(s.graph.call(opEqual, a.node, s.graph.number(0))), isBareNot: true}, nil
	}
	e, err := p.primary()
	return operand{Expr: e}, err
}

func (p *parser) primary() (Expr, error) {
	t := p.next()
	switch {
	case t.kind == number:
		return p.scope.value(p.scope.graph.number(t.value)), nil
	case t.text == "(":
		return p.choiceBefore(")")
	case p.accept("("):
		return p.call(t.text)
	}
	return p.scope.variable(t.text, p.isCurve)
}

// call reads the arguments of a function, after its "(".
func (p *parser) call(function string) (Expr, error) {
	if !p.scope.isFunction(function) {
		return Expr{}, p.scope.unknownFunction(function)
	}
	var arguments []Expr
	for len(arguments) == 0 || p.accept(",") {
		argument, err := p.choice()
		if err != nil {
			return Expr{}, err
		}
		arguments = append(arguments, argument)
	}
	o := functions[function]
	switch {
	case !p.accept(")"):
		return Expr{}, errChoice
	case o == opLog && len(arguments) == 2:
		return Expr{}, fmt.Errorf("%s takes no base; write log10(x) or log(x)/log(base), and decimals as 0.5", function)
	case len(arguments) != o.arity():
		return Expr{}, fmt.Errorf("wrong number of arguments (%d); write %s, and decimals as 0.5", len(arguments), usage(function))
	}
	return p.scope.apply(o, arguments...)
}

// apply returns a function of some arguments.
func (s *Scope) apply(function op, arguments ...Expr) (Expr, error) {
	if function == opWhere && !arguments[0].condition {
		return Expr{}, errors.New("a choice starts with a condition; write where(x > 0 and y > 0, a, b)")
	}
	nodes := make([]*node, len(arguments))
	for i, argument := range arguments {
		nodes[i] = argument.node
	}
	return s.value(s.graph.call(function, nodes...)), nil
}

// combine returns "a operator b", unless that mixes conditions and numbers in a way that could be misread.
func (s *Scope) combine(operator infix, a, b operand) (operand, error) {
	isLogic := operator.precedence < precComparison
	isComparison := operator.precedence == precComparison
	switch {
	case isLogic && !(a.condition && b.condition):
		return operand{}, errors.New(`"and" and "or" join whole conditions; write x > 0 and y > 0`)
	case !isLogic && (a.isBareNot || b.isBareNot):
		return operand{}, errNot
	case isComparison && (a.condition || b.condition):
		return operand{}, errors.New("a condition is compared again; write x == 0 and y == 0")
	}
	if operator.swapped {
		a, b = b, a
	}
	e := s.value(s.graph.call(operator.op, a.node, b.node))
	e.condition = isLogic || isComparison
	return operand{Expr: e}, nil
}

func (s *Scope) value(n *node) Expr { return Expr{graph: s.graph, node: n} }

// truthValue returns the formula of a node that is a condition.
func (s *Scope) truthValue(n *node) Expr { return Expr{graph: s.graph, node: n, condition: true} }
