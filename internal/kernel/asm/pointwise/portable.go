package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// writeOperands writes the group's struct. Names such as x[0], x[1] make an array.
func writeOperands(w io.Writer, g group, fields []string) {
	fmt.Fprintf(w, "\ntype %sOperands struct {\n", g.name)
	for i := 0; i < len(fields); {
		base, _, isArray := strings.Cut(fields[i], "[")
		if !isArray {
			fmt.Fprintf(w, "%s strip\n", base)
			i++
			continue
		}
		count := 0
		for ; i < len(fields) && fields[i] == indexed(base, count); i++ {
			count++
		}
		if count == 0 {
			panic("no loop uses the operand before " + fields[i])
		}
		fmt.Fprintf(w, "%s [%d]strip\n", base, count)
	}
	fmt.Fprintln(w, "}")
}

// writeDispatch writes the method that chooses among a family's loops.
func writeDispatch(w io.Writer, g group, f family) {
	if f.params == "" {
		return
	}
	fmt.Fprintf(w, "\nfunc (o *%sOperands) %s(%s, rows, cols int) {\nswitch {\n", g.name, f.name, f.params)
	for _, l := range f.loops {
		fmt.Fprintf(w, "case %s:\no.%s%s(rows, cols)\n", l.condition, f.name, l.name)
	}
	fmt.Fprintln(w, "default:\npanic(\"kernel: no such loop\")\n}\n}")
}

// local returns the Go variable for an operand.
var local = strings.NewReplacer("[", "", "]", "").Replace

// writeLoop writes the method that checks the operands' bounds and runs the
// assembly, or else runs the loop in Go.
func writeLoop(w io.Writer, g group, method, assembly string, l loop) {
	var checks, before, after strings.Builder
	for _, x := range l.operands() {
		width := "1"
		switch x.op {
		case opElement:
			width = "cols"
			fmt.Fprintf(&before, "%s := o.%s.row(r, cols)\n", local(x.name), x.name)
		case opScalar:
			fmt.Fprintf(&before, "%s := o.%s.row(r, 1)[0]\n", local(x.name), x.name)
		case opTotal:
			fmt.Fprintf(&before, "%s := 0.0\n", local(x.name))
			fmt.Fprintf(&after, "o.%s.row(r, 1)[0] += %s\n", x.name, local(x.name))
		}
		fmt.Fprintf(&checks, "o.%s.check(rows, %s)\n", x.name, width)
	}
	fmt.Fprintf(w, "\nfunc (o *%sOperands) %s(rows, cols int) {\n", g.name, method)
	fmt.Fprintln(w, "if rows <= 0 || cols <= 0 {\nreturn\n}")
	fmt.Fprintf(w, "if useAVX2 {\n%s%s(o, rows, cols)\nreturn\n}\n", &checks, assembly)
	fmt.Fprintf(w, "for r := range rows {\n%sfor i := range cols {\n", &before)
	writeBody(w, l.effects)
	fmt.Fprintf(w, "}\n%s}\n}\n", &after)
}

var goFormats = map[opcode]string{
	opAdd: "%s + %s", opSub: "%s - %s", opMul: "%s * %s", opDiv: "%s / %s",
	opFMA: "%[3]s + %[1]s*%[2]s", opFNMA: "%[3]s - %[1]s*%[2]s", opSqrt: "math.Sqrt(%s)",
}

// writeBody writes the effects at point i, with a variable for each value.
func writeBody(w io.Writer, effects []effect) {
	names := map[expr]string{}
	count := 0
	define := func(x expr, format string, args ...any) {
		names[x] = fmt.Sprint("v", count)
		count++
		fmt.Fprintf(w, "%s := %s\n", names[x], fmt.Sprintf(format, args...))
	}
	schedule(effects, func(x expr) {
		var args []any
		for _, arg := range x.inputs() {
			args = append(args, names[arg])
		}
		switch x.op {
		case opConstant:
			names[x] = fmt.Sprint(math.Float64frombits(x.bits))
		case opScalar:
			names[x] = local(x.name)
		case opElement:
			define(x, "%s[i]", local(x.name))
		case opCall:
			define(x, "%s(%s)", functions[x.name].portable, args[0])
		default:
			define(x, goFormats[x.op], args...)
		}
	}, func(e effect) {
		format := "%s[i] = %s\n"
		if e.target.op == opTotal {
			format = "%s += %s\n"
		}
		fmt.Fprintf(w, format, local(e.target.name), names[e.value])
	})
}
