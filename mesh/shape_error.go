package mesh

import (
	"fmt"
)

// ShapeError is a fault in a loop that was given to NewShape.
type ShapeError struct {
	Loop  int    // 0 for the outline, and from 1 for the holes
	Piece int    // of the loop, from 0, with the closing line last; −1 if no piece is at fault
	Cause string // a sentence about the loop without its subject: "crosses itself near …"
}

// Error returns the whole sentence, such as "hole 2 crosses itself near …".
func (e *ShapeError) Error() string { return loopName(e.Loop) + " " + e.Cause }

func loopName(loop int) string {
	if loop == 0 {
		return "the outline"
	}
	return fmt.Sprint("hole ", loop)
}

func loopFault(loop, piece int, format string, args ...any) *ShapeError {
	return &ShapeError{Loop: loop, Piece: piece, Cause: fmt.Sprintf(format, args...)}
}

// faultAt returns the error of a piece. NewShape fills in its loop.
func faultAt(piece int, format string, args ...any) *ShapeError {
	return loopFault(0, piece, format, args...)
}
