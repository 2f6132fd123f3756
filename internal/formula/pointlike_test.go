package formula

import "testing"

func TestPointlikeTerms(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {"x == 0 and y == 0", "where(x == 0.3, 1e6, 0)", "100*(x == 0)*(y > 0)/eps", "1 - 5*(hypot(x, y) == 0)", "x != 0 ? 0 : 1",
			"1 - (x != 0)", "exp(x)*(x == y or x == -y)", "where(not (x == 0), 0, 1)", "abs(x - 0.5) == 0",
			"x^2 + y^2 <= 0", "0.5 <= x <= 0.5", "x >= y and x <= y"},
		false: {"0", "0*x", "x > 0", "x != 0", "x == x", "where(x == 0, 1, sin(x)/x)", "floor(4*x) == 1", "sign(x) == 1", "max(x, 0) == 0",
			"mod(floor(x) + floor(y), 2) == 0", "x == 0 or y > 0", "u == 0", "(eps == 1)*x + y", "not (x > 0)",
			"x <= 0", "x^2 <= 1e-30", "x^2 < 0", "0 <= x <= 1", "nx == 1"},
	} {
		for _, text := range texts {
			if got := parse(t, text).HasPointlikeTerm(Plane); got != want {
				t.Errorf("%s: got %v", text, got)
			}
		}
	}
}
