package vpinn

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// modelChecksum sums canonical JSON, and so survives a formatter that keeps the values.
// Tools that take −0 for an integer drop its sign, so the sum does too.
func modelChecksum(canonical []byte) string {
	sum := sha256.New()
	for {
		before, after, found := bytes.Cut(canonical, []byte("-0"))
		if sum.Write(before); !found {
			return fmt.Sprintf("sha256:%x", sum.Sum(nil))
		}
		if canonical = after; len(after) == 0 || after[0] != ',' && after[0] != ']' && after[0] != '}' {
			sum.Write([]byte("-"))
		}
		sum.Write([]byte("0"))
	}
}

// canonicalJSON rewrites valid JSON with sorted keys, shortest numbers and no spaces. That is what
// encoding/json makes of it by way of an any, at several times the cost for long lists and strings.
func canonicalJSON(text []byte) ([]byte, error) {
	r := jsonRewriter{rest: text}
	var whole rope
	r.value(&whole)
	return whole.appendTo(make([]byte, 0, len(text))), r.err
}

// rope is a text that is put together only at the end: its parts, and then its tail.
type rope struct {
	parts []rope
	tail  []byte
}

func (r *rope) add(part rope) { r.parts, r.tail = append(r.parts, rope{tail: r.tail}, part), nil }

func (r *rope) appendTo(text []byte) []byte {
	for i := range r.parts {
		text = r.parts[i].appendTo(text)
	}
	return append(text, r.tail...)
}

// jsonRewriter takes the syntax on trust, but is safe on any text. It keeps its first error.
type jsonRewriter struct {
	rest []byte
	err  error
}

// peek skips spaces and separators, and returns the next byte, or 0 after an error.
func (r *jsonRewriter) peek() byte {
	if r.rest = bytes.TrimLeft(r.rest, " \t\r\n,:"); len(r.rest) == 0 || r.rest[0] == 0 {
		r.err = cmp.Or(r.err, errors.New("the JSON is cut short"))
	}
	if r.err != nil {
		return 0
	}
	return r.rest[0]
}

// more reports whether a list or an object goes on, and else takes its end.
func (r *jsonRewriter) more(end byte) bool {
	if r.peek() == end {
		r.take(1)
		return false
	}
	return r.err == nil
}

func (r *jsonRewriter) take(n int) (token []byte) {
	n = min(n, len(r.rest))
	token, r.rest = r.rest[:n:n], r.rest[n:]
	return token
}

func (r *jsonRewriter) value(out *rope) {
	switch r.peek() {
	case '{':
		r.object(out)
	case '[':
		out.tail = append(out.tail, r.take(1)...)
		for first := true; r.more(']'); first = false {
			if !first {
				out.tail = append(out.tail, ',')
			}
			r.value(out)
		}
		out.tail = append(out.tail, ']')
	case '"':
		if token, isPlain := r.quoted(); isPlain {
			out.add(rope{tail: token})
		} else {
			out.tail = append(out.tail, r.respelt(token)...)
		}
	default:
		out.tail = r.appendLiteral(out.tail)
	}
}

// object keeps the last value of a repeated key.
func (r *jsonRewriter) object(out *rope) {
	members := map[string]rope{}
	for r.take(1); r.more('}'); {
		var key string
		var value rope
		token, _ := r.quoted()
		r.err = cmp.Or(r.err, json.Unmarshal(token, &key))
		r.value(&value)
		members[key] = value
	}
	out.tail = append(out.tail, '{')
	for i, key := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			out.tail = append(out.tail, ',')
		}
		name, _ := json.Marshal(key) // any string can be written
		out.tail = append(append(out.tail, name...), ':')
		out.add(members[key])
	}
	out.tail = append(out.tail, '}')
}

// isVerbatim marks the bytes that encoding/json never escapes.
var isVerbatim = func() (table [256]bool) {
	for c := byte(' '); c <= '~'; c++ {
		table[c] = bytes.IndexByte([]byte(`"\<>&`), c) < 0
	}
	return table
}()

// quoted takes a string with its quotes, and reports whether that is its only spelling.
func (r *jsonRewriter) quoted() (token []byte, isPlain bool) {
	end, text := 1, r.rest
	for isPlain = true; end < len(text); end++ {
		if c := text[end]; isVerbatim[c] {
			continue
		} else if c == '"' {
			break
		} else if isPlain = false; c == '\\' {
			end++
		}
	}
	return r.take(end + 1), isPlain
}

// appendLiteral takes a number, true, false or null.
func (r *jsonRewriter) appendLiteral(text []byte) []byte {
	end := 1
	for end < len(r.rest) && r.rest[end] > ' ' && r.rest[end] != ',' && r.rest[end] != ']' && r.rest[end] != '}' {
		end++
	}
	token := r.take(end)
	v, err := strconv.ParseFloat(string(token), 64)
	if err != nil {
		return append(text, r.respelt(token)...)
	}
	if size := math.Abs(v); size == 0 || 1e-6 <= size && size < 1e21 {
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	text = strconv.AppendFloat(text, v, 'e', -1, 64)
	if n := len(text); bytes.HasSuffix(text[:n-1], []byte("e-0")) { // an exponent has no leading zero
		return append(text[:n-2], text[n-1])
	}
	return text
}

// respelt returns any token as encoding/json writes it.
func (r *jsonRewriter) respelt(token []byte) []byte {
	var value any
	r.err = cmp.Or(r.err, json.Unmarshal(token, &value))
	text, _ := json.Marshal(value) // what was read can be written
	return text
}
