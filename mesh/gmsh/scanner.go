package gmsh

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// encoding is how a file writes its numbers.
type encoding struct {
	order     binary.ByteOrder // nil for text
	sizeBytes int              // of a binary count or tag of a node or element
}

// scanner reads the numbers of one section. It keeps its first error, and then gives zeros.
type scanner struct {
	encoding // a copy of the file's
	section  string
	data     []byte // the file, up to the end of the section
	at       int
	digits   int // the most significant digits that a coordinate had as text
	err      error
}

// fail records an error at the present place.
func (s *scanner) fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	place := fmt.Sprintf("byte %d", s.at)
	if s.order == nil {
		place = fmt.Sprintf("line %d", 1+bytes.Count(s.data[:s.at], []byte("\n")))
	}
	s.err = fmt.Errorf("%s, in $%s: %s", place, s.section, fmt.Sprintf(format, args...))
}

func (s *scanner) failShort() { s.fail("the section is cut short: it holds less than its counts say") }

// finish returns the error, if any. Data that is left over is one.
func (s *scanner) finish() error {
	s.skipSpace()
	if s.at < len(s.data) {
		s.fail("the section holds more than its counts say")
	}
	return s.err
}

func (s *scanner) skipSpace() {
	for s.at < len(s.data) && s.data[s.at] <= ' ' {
		s.at++
	}
}

// line returns the rest of the line, trimmed.
func (s *scanner) line() []byte {
	line, _, _ := bytes.Cut(s.data[s.at:], []byte("\n"))
	s.at = min(s.at+len(line)+1, len(s.data))
	return bytes.TrimSpace(line)
}

// word returns the next run of characters that are not white space.
func (s *scanner) word() []byte {
	if s.err != nil {
		return nil
	}
	s.skipSpace()
	start := s.at
	for s.at < len(s.data) && s.data[s.at] > ' ' {
		s.at++
	}
	if s.at == start {
		s.failShort()
	}
	return s.data[start:s.at]
}

// bits reads a binary number of 4 or 8 bytes.
func (s *scanner) bits(size int) uint64 {
	if len(s.data)-s.at < size {
		s.failShort()
	}
	if s.err != nil {
		return 0
	}
	field := s.data[s.at:]
	s.at += size
	if size == 4 {
		return uint64(s.order.Uint32(field))
	}
	return s.order.Uint64(field)
}

// textInt reads an integer that is text in binary files too.
func (s *scanner) textInt() int {
	word := s.word()
	n, err := strconv.Atoi(string(word))
	if err != nil {
		s.fail("expected a whole number, found %.24q", word)
		return 0
	}
	return n
}

// int reads what the format calls an int.
func (s *scanner) int() int {
	if s.order == nil {
		return s.textInt()
	}
	return int(int32(s.bits(4)))
}

// size reads what format 4.1 calls a size_t. In format 2.2 it is an int.
func (s *scanner) size() int {
	if s.order == nil {
		return s.textInt()
	}
	return int(s.bits(s.sizeBytes))
}

// count reads the length of a list.
func (s *scanner) count() int { return s.checkCount(s.size()) }

// lineCount reads the length of a list from a line of text, which binary data may follow.
func (s *scanner) lineCount() int {
	n := s.checkCount(s.textInt())
	if s.order != nil {
		s.line()
	}
	return n
}

// checkCount returns the length of a list, if the rest of the section has room for it.
func (s *scanner) checkCount(n int) int {
	if n < 0 || n > len(s.data)-s.at {
		s.fail("the count %d does not fit the section, which is cut short or damaged", n)
		return 0
	}
	return n
}

// times yields n times, or until there is an error.
func (s *scanner) times(n int) func(yield func() bool) {
	return func(yield func() bool) {
		for range n {
			if s.err != nil || !yield() {
				return
			}
		}
	}
}

func (s *scanner) skipInts(n int) {
	for range s.times(n) {
		s.int()
	}
}

func (s *scanner) skipFloats(n int) {
	for range s.times(n) {
		if s.order == nil {
			s.word()
		} else {
			s.bits(8)
		}
	}
}

// coordinate reads a float, and notes how many digits it had as text.
func (s *scanner) coordinate() float64 {
	if s.order != nil {
		return math.Float64frombits(s.bits(8))
	}
	word := s.word()
	x, err := strconv.ParseFloat(string(word), 64)
	if err != nil {
		s.fail("expected a number, found %.24q", word)
		return 0
	}
	s.digits = max(s.digits, significantDigits(word))
	return x
}

func significantDigits(number []byte) (n int) {
	for _, c := range number {
		if c == 'e' || c == 'E' {
			break
		}
		if '1' <= c && c <= '9' || c == '0' && n > 0 {
			n++
		}
	}
	return n
}
