package formula

import (
	"errors"
	"fmt"
)

// checkOrder checks that values and operators alternate, that parentheses match and that commas
// lie in calls. It explains the usual slips, such as 2x or sin x, and the parser relies on it.
func (s *Scope) checkOrder(tokens []token) error {
	if len(tokens) == 0 {
		return errors.New("the formula is empty; write a value such as 0")
	}
	var inCall []bool // for each open parenthesis
	var before token
	for _, t := range tokens {
		call := before.kind == name && t.text == "("
		switch {
		case before.endsValue() && t.startsValue() && !call:
			return s.missingOperator(before, t)
		case !before.endsValue() && !t.startsValue() && t.text != "-" && t.text != "+":
			return missingValue(before, t)
		case before.kind == name && s.isFunction(before.text) && !call:
			return needsArguments(before.text)
		case t.text == "(":
			inCall = append(inCall, call)
			if len(inCall) > maxNesting {
				return fmt.Errorf("parentheses are nested more than %d deep; move parts of the formula to params", maxNesting)
			}
		case t.text == ")" && len(inCall) == 0:
			return errors.New(`a ")" has no "(" before it; add that or remove it`)
		case t.text == ")":
			inCall = inCall[:len(inCall)-1]
		case t.text == "," && (len(inCall) == 0 || !inCall[len(inCall)-1]):
			return errors.New("a comma only separates the arguments of a function; write one value, with a decimal point as in 0.5")
		}
		before = t
	}
	switch {
	case !before.endsValue():
		return fmt.Errorf("the formula ends at %q; put a value after it", before.typed)
	case len(inCall) > 0:
		return errors.New(`a "(" is not closed; add the ")"`)
	}
	return nil
}

func (s *Scope) missingOperator(before, t token) error {
	switch {
	case s.isFunction(before.text):
		return needsArguments(before.text)
	case t.text == "if" || before.text == "if":
		return errors.New("if is not read; write where(condition, a, b)")
	case t.text == "!":
		return fmt.Errorf("%q cannot follow a value; write x > 0 and not (y > 0), or x != 0", t.typed)
	}
	if before.kind == symbol || t.kind == symbol {
		return fmt.Errorf("no operator between %.30q and %.30q; for a product write a *, as in 2*(1 - x)*(1 + x)",
			before.typed, t.typed)
	}
	return fmt.Errorf("no operator between %.30q and %.30q; for a product write %.30[1]s*%.30[2]s", before.typed, t.typed)
}

func missingValue(before, t token) error {
	switch {
	case t.typed == "|":
		return errors.New(`"|" needs a condition on each side; write an absolute value as abs(x)`)
	case before.text == "/" && t.text == "/":
		return errors.New(`"//" is neither a division nor a comment here; divide with /`)
	case before.text == "":
		return fmt.Errorf("the formula starts with %q; put a value before it", t.typed)
	}
	return fmt.Errorf("no value between %q and %q; add one or remove an operator", before.typed, t.typed)
}

func needsArguments(function string) error {
	call := usage(function)
	return fmt.Errorf("%s is a function; write %s, and its square as %s^2", function, call, call)
}

// usage returns a call of the function with the right number of arguments.
func usage(function string) string {
	return function + [...]string{1: "(x)", 2: "(a, b)", 3: "(condition, a, b)"}[functions[function].arity()]
}
