package formula

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const nameSyntax = `[\pL_][\pL\d_]*`

var (
	namePattern = regexp.MustCompile(`^` + nameSyntax + `$`)
	// tokenPattern has one group for each kind of token: number, name and symbol.
	tokenPattern = regexp.MustCompile(`^(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+−]?\d+)?)` +
		`|(?:(?:np|numpy|math)\.)?(` + nameSyntax + `)` +
		`|(\.[*/^]|\*\*|&&|\|\||[<>=!~]=|[-+*/%^<>()?:,&|!~−–×·⋅∗÷≤≥≠]))`)
)

// synonyms maps words, NumPy's and MATLAB's operators and pasted characters to
// the one spelling that the rest of the package knows.
var synonyms = map[string]string{
	"π": "pi", "ε": "eps", "ϵ": "eps",
	"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", ".*": "*", "÷": "/", "./": "/", "**": "^", ".^": "^",
	"≤": "<=", "≥": ">=", "≠": "!=", "~=": "!=",
	"and": "&&", "&": "&&", "or": "||", "|": "||", "not": "!", "~": "!",
}

type tokenKind int

const (
	symbol tokenKind = iota
	number
	name
)

type token struct {
	kind  tokenKind
	text  string // in its standard spelling
	typed string
	value float64 // of a number
}

func (t token) endsValue() bool   { return t.kind != symbol || t.text == ")" }
func (t token) startsValue() bool { return t.kind != symbol || t.text == "(" || t.text == "!" }

// tokenize splits a formula into numbers, names and symbols.
func tokenize(text string) ([]token, error) {
	var tokens []token
	for {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' })
		if text == "" {
			return tokens, nil
		}
		if len(tokens) == maxTokens {
			return nil, fmt.Errorf("the formula has more than %d numbers, names and operators; move parts of it to params", maxTokens)
		}
		match := tokenPattern.FindStringSubmatch(text)
		if match == nil {
			return nil, strayCharacter(text)
		}
		t, err := newToken(match[0], match[1], match[2])
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
		text = text[len(t.typed):]
	}
}

// newToken returns the token for a match of tokenPattern. At most one of digits and word is not empty.
func newToken(typed, digits, word string) (token, error) {
	t := token{kind: symbol, text: typed, typed: typed}
	switch {
	case digits != "":
		v, err := strconv.ParseFloat(strings.Replace(digits, "−", "-", 1), 64)
		if err != nil {
			return t, fmt.Errorf("the number %.30s is beyond the range of float64; rescale the problem", digits)
		}
		return token{kind: number, text: digits, typed: typed, value: v}, nil
	case utf8.RuneCountInString(word) > maxName:
		return t, fmt.Errorf("the name %.20s… has more than %d characters", word, maxName)
	case word != "":
		t.text = word
	}
	if standard, ok := synonyms[t.text]; ok {
		t.text = standard
	}
	if word != "" && namePattern.MatchString(t.text) {
		t.kind = name
	}
	return t, nil
}

// strayCharacter explains why no token starts the text.
func strayCharacter(text string) error {
	r, _ := utf8.DecodeRuneInString(text)
	if lower := strings.ToLower(text); strings.HasPrefix(lower, ".nan") || strings.HasPrefix(lower, ".inf") {
		return notFinite(text[:4])
	}
	fix := "write a formula such as 2*sin(pi*x)^2"
	switch {
	case r == '=':
		fix = "give only the right-hand side of an equation, and compare with ==, <= or >="
	case strings.ContainsRune(`\${}`, r):
		fix = "LaTeX is not read; write a formula such as sin(pi*x)/2 or exp(-x)"
	case r == '[' || r == ']':
		fix = "the coordinates are x and y, and only ( ) group"
	case r == utf8.RuneError:
		fix = "save the file as UTF-8"
	case r == '√':
		fix = "write sqrt(x)"
	case r == '.':
		fix = "write a number as 0.5 and a function as exp(x)"
	case strings.ContainsRune("\"'`‘’“”", r):
		fix = `put one pair of straight quotes round the whole formula, as in "2*x"`
	case unicode.Is(unicode.No, r) || r == '⁻':
		fix = "write powers and fractions as x^2 and 1/2"
	}
	return fmt.Errorf("cannot read %q: %s", string(r), fix)
}

func notFinite(word string) error {
	return fmt.Errorf("%s is not a finite number; write one, such as 1e-3", word)
}
