package points

import (
	"fmt"
	"strings"
	"testing"
)

func TestPointsInTime(t *testing.T) {
	for _, test := range []struct {
		space      []Range
		text, want string
	}{
		{line, "0.5,2\n", "[[0.5] [2]]"},
		{line, "T,u,x\n2,9,0.5\n", "[[0.5] [2]]"},
		{line, "time,x\n2,0.5\n", "[[0.5] [2]]"},
		{square, "0.5,7,2\n", "[[0.5] [7] [2]]"},
		{square, "t,y,x\n1,7,0.5\n", "[[0.5] [7] [1]]"},
		{line, "x,time,T (K)\n0.5,2,300\n", `:1: two columns are named t, as case and units are ignored: "time" and "T (K)"`},
		{line, "0.5\n", "t is missing; give x,t on every line"},
		{square, "x,y\n0.5,7\n", "has no column t; name the columns x,y,t"},
		{line, "0.5,1.5,2\n", "it is not clear which column is t"},
		{square, "0.5,7,2.5\n", "p.csv:1: t = 2.5 lies outside the time that the model covers, from 1 to 2"},
		{line, "1.5,2\n", "x = 1.5 lies outside the domain"},
	} {
		at, err := NewReader("p.csv", strings.NewReader(test.text), Layout{Space: test.space, Time: Range{1, 2}}).Read(1)
		if got := fmt.Sprint(at, err); !strings.Contains(got, test.want) {
			t.Errorf("%q gives %s, want %s", test.text, got, test.want)
		}
	}
}
