package spelling

import "strings"

// Suggest lists the choices for an unknown word, after the nearest if one is near.
func Suggest(word string, choices []string) string {
	list := "choose from " + strings.Join(choices, ", ")
	if near, ok := Nearest(word, choices); ok {
		return "did you mean " + near + "? Or " + list
	}
	return list
}
