package figure

import (
	"strings"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// panel is a framed plot.
type panel struct {
	title string
	x, y  axis
	size  vg.Point // of the frame
	grid  bool
	// content draws within the frame.
	content func(c draw.Canvas, x, y axis)
}

// point returns where the values lie on a panel's canvas.
func point(c draw.Canvas, x, y axis, u, v float64) vg.Point {
	return vg.Point{X: c.X(x.place(u)), Y: c.Y(y.place(v))}
}

// horizontalMarks and verticalMarks return the ticks that fit an axis of a length.
func (a axis) horizontalMarks(length vg.Length) []plot.Tick {
	// Every label gets room for a sign, so that marks either side of zero fare alike.
	return a.marks(length, func(label string) vg.Length { return textWidth("−"+strings.TrimPrefix(label, "−")) + gap/2 })
}

func (a axis) verticalMarks(length vg.Length) []plot.Tick {
	return a.marks(length, func(string) vg.Length { return 1.25 * lineHeight })
}

// breadth returns the room that a vertical axis takes beside its frame.
func (a axis) breadth(length vg.Length) vg.Length {
	var widest vg.Length
	for _, t := range a.verticalMarks(length) {
		widest = max(widest, textWidth(t.Label))
	}
	breadth := tickLength
	if widest > 0 {
		breadth += gap + widest
	}
	if a.label != "" {
		breadth += gap + lineHeight
	}
	return breadth
}

func markLength(t plot.Tick) vg.Length {
	if t.IsMinor() {
		return tickLength / 2
	}
	return tickLength
}

// drawVertical draws the axis on the left of a frame, or on the right.
func (a axis) drawVertical(c draw.Canvas, right bool) {
	edge, outward, align := c.Min.X, vg.Length(-1), alignRight
	if right {
		edge, outward, align = c.Max.X, 1, alignLeft
	}
	for _, t := range a.verticalMarks(c.Size().Y) {
		y := c.Y(a.place(t.Value))
		c.StrokeLine2(frameLine, edge, y, edge+outward*markLength(t), y)
		write(c, t.Label, vg.Point{X: edge + outward*(tickLength+gap/2), Y: y}, align)
	}
	at := vg.Point{X: edge + outward*(a.breadth(c.Size().Y)-lineHeight/2), Y: c.Center().Y}
	if utf8.RuneCountInString(a.label) == 1 {
		write(c, a.label, at, alignCentre)
	} else {
		writeUpward(c, a.label, at)
	}
}

// belowFrame is the room that a horizontal axis takes.
const belowFrame = tickLength + 2*lineHeight + gap/2

func (a axis) drawHorizontal(c draw.Canvas) {
	for _, t := range a.horizontalMarks(c.Size().X) {
		x := c.X(a.place(t.Value))
		c.StrokeLine2(frameLine, x, c.Min.Y, x, c.Min.Y-markLength(t))
		write(c, t.Label, vg.Point{X: x, Y: c.Min.Y - tickLength - lineHeight/2 - 1}, alignCentre)
	}
	write(c, a.label, vg.Point{X: c.Center().X, Y: c.Min.Y - belowFrame + lineHeight/2}, alignCentre)
}

func drawFrame(c draw.Canvas) {
	c.SetLineStyle(frameLine)
	c.Stroke(c.Rectangle.Path())
}

// margins returns the room that the panel's text takes to the left and right of its frame.
func (p panel) margins() (left, right vg.Length) {
	right = max((max(textWidth(p.title), textWidth(p.x.label))-p.size.X)/2, 0)
	left = max(right, p.y.breadth(p.size.Y))
	for _, t := range p.x.horizontalMarks(p.size.X) {
		left = max(left, textWidth(t.Label)/2-p.size.X*vg.Length(p.x.place(t.Value)))
		right = max(right, textWidth(t.Label)/2-p.size.X*vg.Length(1-p.x.place(t.Value)))
	}
	return left, right
}

func (p panel) draw(c draw.Canvas) {
	if p.grid {
		for _, t := range p.x.horizontalMarks(p.size.X) {
			if x := c.X(p.x.place(t.Value)); !t.IsMinor() {
				c.StrokeLine2(gridLine, x, c.Min.Y, x, c.Max.Y)
			}
		}
		for _, t := range p.y.verticalMarks(p.size.Y) {
			if y := c.Y(p.y.place(t.Value)); !t.IsMinor() {
				c.StrokeLine2(gridLine, c.Min.X, y, c.Max.X, y)
			}
		}
	}
	p.content(c, p.x, p.y)
	drawFrame(c)
	p.x.drawHorizontal(c)
	p.y.drawVertical(c, false)
	write(c, p.title, vg.Point{X: c.Center().X, Y: c.Max.Y + gap + lineHeight/2}, alignCentre)
}
