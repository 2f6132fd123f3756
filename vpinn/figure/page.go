package figure

import (
	"bytes"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths on the page, in points. Two panels fill the width of a journal's page.
const (
	tickLength vg.Length = 3
	gap        vg.Length = 4
	border     vg.Length = 6
	panelSide  vg.Length = 190
	barWidth   vg.Length = 9
	sampleLine vg.Length = 20 // in a legend
)

var (
	frameLine = draw.LineStyle{Color: color.Black, Width: 0.6}
	gridLine  = draw.LineStyle{Color: color.Gray{Y: 228}, Width: 0.4}

	warningColour = rgb(0xc00000)
)

// page is a row of panels of one height, perhaps with a colour bar after them,
// a title above and a legend below.
type page struct {
	title   string
	warning string // a red line above the title, if not empty
	panels  []panel
	bar     *colourScale
	legend  []curve
}

// layout places the frames of the panels, then that of the colour bar, with
// their bottoms at zero. It also returns the width that they and their text take.
func (p page) layout() (frames []vg.Rectangle, width vg.Length) {
	frameAt := func(x vg.Length, size vg.Point) vg.Rectangle { return vg.Rectangle{Max: size}.Add(vg.Point{X: x}) }
	for i, panel := range p.panels {
		left, right := panel.margins()
		if i > 0 {
			left += 2 * gap
		}
		frames = append(frames, frameAt(width+left, panel.size))
		width += left + panel.size.X + right
	}
	if p.bar != nil {
		height := p.panels[0].size.Y
		frames = append(frames, frameAt(width+2*gap, vg.Point{X: barWidth, Y: height}))
		width += 2*gap + barWidth + p.bar.breadth(height)
	}
	return frames, width
}

// legend is the entries of a page's legend, in columns that are read downward.
type legend struct {
	entries []curve
	rows    int
	columns []vg.Length // their widths, each with the space after it
	width   vg.Length
}

// newLegend returns the legend with the fewest rows that fits a width, or else a single column.
func newLegend(entries []curve, width vg.Length) (l legend) {
	const between = 3 * gap
	for rows := 1; rows <= len(entries); rows++ {
		l = legend{entries: entries, rows: rows, width: -between}
		for chunk := range slices.Chunk(entries, rows) {
			var column vg.Length
			for _, entry := range chunk {
				column = max(column, sampleLine+gap+textWidth(entry.Label)+between)
			}
			l.columns = append(l.columns, column)
			l.width += column
		}
		if l.width <= width {
			break
		}
	}
	return l
}

// draw draws the legend at the foot of a page, from x to the right.
func (l legend) draw(c draw.Canvas, x vg.Length) {
	for i, entry := range l.entries {
		entry.drawKey(c, vg.Point{X: x, Y: border + (vg.Length(l.rows-i%l.rows)-0.5)*lineHeight})
		if (i+1)%l.rows == 0 {
			x += l.columns[i/l.rows]
		}
	}
}

// headingHeight returns the room that the warning and the titles take above the frames.
func (p page) headingHeight() (height vg.Length) {
	if p.panels[0].title != "" {
		height += lineHeight
	}
	if p.title != "" {
		height += lineHeight + gap
	}
	if p.warning != "" {
		height += lineHeight
	}
	return height
}

// render writes the page in one of the Formats. It is as large as its content.
func (p page) render(w io.Writer, format string) error {
	frames, width := p.layout()
	keys := newLegend(p.legend, width)
	bottom := border + vg.Length(keys.rows)*lineHeight + belowFrame
	if keys.rows > 0 {
		bottom += gap
	}
	size := vg.Point{
		X: max(width, keys.width, textWidth(p.title), textWidth(p.warning)) + 2*border,
		Y: bottom + frames[0].Max.Y + gap + border + p.headingHeight(),
	}
	canvas, err := newCanvas(format, size)
	if err != nil {
		return err
	}
	whole := draw.NewCanvas(canvas, size.X, size.Y)
	if format != "png" { // which starts white
		whole.SetColor(color.White)
		whole.Fill(whole.Rectangle.Path())
	}
	shift := vg.Point{X: (size.X - width) / 2, Y: bottom}
	inFrame := func(i int) draw.Canvas { return draw.Canvas{Canvas: canvas, Rectangle: frames[i].Add(shift)} }
	for i, panel := range p.panels {
		panel.draw(inFrame(i))
	}
	if p.bar != nil {
		p.bar.drawBar(inFrame(len(p.panels)))
	}
	// centred returns the start of something that is centred on the panels, as far as the page allows.
	centred := func(length vg.Length) vg.Length {
		middle := shift.X + (frames[0].Min.X+frames[len(p.panels)-1].Max.X)/2
		return max(min(middle-length/2, size.X-border-length), border)
	}
	top := size.Y - border - lineHeight/2
	if p.warning != "" {
		writeIn(whole, warningColour, p.warning, vg.Point{X: centred(textWidth(p.warning)), Y: top}, alignLeft)
		top -= lineHeight
	}
	write(whole, p.title, vg.Point{X: centred(textWidth(p.title)), Y: top}, alignLeft)
	keys.draw(whole, centred(keys.width))
	_, err = canvas.WriteTo(w)
	return err
}

// picture renders the page as a file, whose extension is the format.
func (p page) picture(name, format string) (Picture, error) {
	var out bytes.Buffer
	err := p.render(&out, format)
	return Picture{Name: name + "." + format, Data: out.Bytes()}, err
}
