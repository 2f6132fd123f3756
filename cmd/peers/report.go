package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/hpvpinn/hpvpinn/internal/table"
)

// write prints the table, the notes, the hardware and the versions.
func (b *bench) write(w io.Writer) error {
	if len(b.rows) == 0 {
		return nil
	}
	header := []string{"Work", "Against", "Ours", "Other", "Other/ours", "Our accuracy", "Its accuracy", "Target"}
	if err := (table.Table{Header: header, Rows: b.rows}).WriteMarkdown(w); err != nil {
		return err
	}
	b.note("Float64, one thread unless stated. Medians over interleaved rounds (%d), with the least and the greatest ratio; "+
		"a run of over %d s is made once.", b.repeat, slowRun)
	hasVectors := cpu.X86.HasAVX2 && cpu.X86.HasFMA
	b.note("Hardware: %s, %d logical cores, AVX2 and FMA: %t.", processor(), runtime.NumCPU(), hasVectors)
	b.note("Versions: %s %s/%s%s.", runtime.Version(), runtime.GOOS, runtime.GOARCH, strings.TrimSuffix(", "+b.python.versions, ", "))
	_, err := fmt.Fprintf(w, "\n- %s\n", strings.Join(b.notes, "\n- "))
	return err
}

// processor returns the model, where Linux tells it.
func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)`).FindSubmatch(info); m != nil {
		return fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
	}
	return runtime.GOARCH
}
