package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

const (
	redrawEvery    = 100 * time.Millisecond
	defaultColumns = 80 // of a terminal that does not tell its size
)

// liveLine is a line of progress that overwrites itself. It is silent off a terminal.
type liveLine struct {
	w        io.Writer
	columns  int // zero off a terminal
	drawn    int // characters on the line
	drawnAt  time.Time
	estimate float64 // of the latest step that was checked
}

func newLiveLine(w io.Writer) *liveLine {
	line := &liveLine{w: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		columns, _, _ := term.GetSize(int(file.Fd()))
		line.columns = cmp.Or(columns, defaultColumns)
	}
	return line
}

func (l *liveLine) show(label string, step vpinn.Step) {
	if step.Estimate > 0 {
		l.estimate = step.Estimate
	}
	if l.columns == 0 || time.Since(l.drawnAt) < redrawEvery {
		return
	}
	text := fmt.Sprintf("%.1f s  step %d  %d params  loss %.2e", step.Seconds, step.Iteration, step.Params, step.Loss)
	if step.Time != nil {
		text = fmt.Sprintf("%.1f s  t = %.6g  window %d  %d params", step.Seconds, *step.Time, step.Iteration, step.Params)
	}
	if l.estimate > 0 {
		text += fmt.Sprintf("  estimate %.1e", l.estimate)
	}
	// Spaces cover the rest of the earlier line, and the text is cut so that it never wraps.
	text = fmt.Sprintf("%-*.*s", l.drawn, l.columns-1, text+"  "+label)
	fmt.Fprint(l.w, "\r", text)
	l.drawn = len([]rune(text))
	l.drawnAt = time.Now()
}

// clear wipes the line, ready for other output or for another solve.
func (l *liveLine) clear() {
	if l.drawn > 0 {
		fmt.Fprint(l.w, "\r", strings.Repeat(" ", l.drawn), "\r")
	}
	*l = liveLine{w: l.w, columns: l.columns}
}

// observer shows a study's solves on the live line, and leaves a line for each that ends.
func (l *liveLine) observer() study.Observer {
	return study.Observer{Step: l.show, Done: func(label string, o study.Outcome, reused bool) {
		l.clear()
		switch {
		case o.Record == nil:
			fmt.Fprintf(l.w, "%s: refused: %s\n", label, o.Error)
		case reused:
			fmt.Fprintf(l.w, "%s: already done\n", label)
		default:
			fmt.Fprintf(l.w, "%s: %s in %.1f s\n", label, o.Verdict, o.Seconds)
		}
	}}
}
