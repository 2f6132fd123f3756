package table

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestCSVCellsStayText(t *testing.T) {
	got := written(t, Table{[]string{"=a", "b"}, [][]string{{"-x+1", "-1.5e-3"}, {" @cmd", "pow(2,3)"}, {"+k", ""}}}.WriteCSV)
	if want := "'=a,b\n'-x+1,-1.5e-3\n' @cmd,\"pow(2,3)\"\n'+k,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownCellsStayText(t *testing.T) {
	got := written(t, Table{[]string{"rel_l2"}, [][]string{{"(x<1)|2*k*_y\nz"}}}.WriteMarkdown)
	for _, want := range []string{"| rel_l2 ", `| (x\<1)\|2\*k\*\_y z |`} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestTextHasNoControlCharacters(t *testing.T) {
	if got, want := written(t, Table{Rows: [][]string{{"a\x1b[2J", "b\nc"}}}.WriteText), " a [2J  b c\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	table := Table{[]string{"a"}, [][]string{{"1"}}}
	for _, write := range []func(io.Writer) error{table.WriteText, table.WriteMarkdown, table.WriteCSV} {
		if err := write(closed); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}
