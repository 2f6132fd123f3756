package formula

// SplitList splits a list of formulas at the commas outside parentheses and brackets.
func SplitList(text string) []string {
	var items []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case r == ',' && depth <= 0:
			items, start = append(items, text[start:i]), i+1
		}
	}
	return append(items, text[start:])
}
