//go:build unix

package cli

import (
	"bytes"
	"flag"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/image/draw"
)

var redraw = flag.Bool("redraw", false, "replace the pictures of the docs by those that their commands write")

var (
	commandToRun   = regexp.MustCompile(`^(exec |time )?vpinn |\| *vpinn |^(echo|printf|cat|head|mkdir|cp) `)
	expectedStatus = regexp.MustCompile(`# exits? (\d+)`)
	writtenPicture = regexp.MustCompile(`!\[[^]]*]\((\S+) "(\S+)"\)`)
)

// TestDocs runs the commands of the README and of each page in order, in a folder per page that has a link to testdata.
//
//   - In a block fenced as "sh", a line that calls vpinn (or go run ./cmd/vpinn), or starts with
//     echo, printf, cat, head, mkdir or cp, must exit 0, or N if its comment says "# exits N".
//   - In "sh long", vpinn checks its flags and its problem, and is then interrupted.
//   - A block fenced as "python run" must exit 0. It needs python3 with NumPy, which .ci/run provides.
//   - A block fenced as "yaml file=NAME", in any language, is written to that file.
//   - The title of a picture names the file that those commands write for it. With -redraw, that file replaces the
//     picture. Without it, solve draws no pictures, which would take most of the time.
func TestDocs(t *testing.T) {
	testdata, err := filepath.Abs("../../testdata")
	must(t, err)
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, dir := readText(t, page), t.TempDir()
			must(t, os.Symlink(testdata, filepath.Join(dir, "testdata")))
			for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
				fence, body := block[1], block[2]
				if _, name, isFile := strings.Cut(fence, " file="); isFile {
					must(t, os.WriteFile(filepath.Join(dir, name), []byte(body), 0o666))
				} else if fence == "sh" || fence == "sh long" {
					runBlock(t, dir, body, fence == "sh long")
				} else if fence == "python run" {
					runPython(t, dir, body)
				}
			}
			if !*redraw {
				return
			}
			for _, picture := range writtenPicture.FindAllStringSubmatch(text, -1) {
				written := readText(t, filepath.Join(dir, picture[2]))
				must(t, os.WriteFile(filepath.Join(filepath.Dir(page), picture[1]), forScreens(t, written), 0o666))
			}
		})
	}
}

// forScreens shrinks a PNG from the resolution of print to that of a screen.
func forScreens(t *testing.T, data string) []byte {
	full, err := png.Decode(strings.NewReader(data))
	must(t, err)
	small := image.NewRGBA(image.Rectangle{Max: full.Bounds().Size().Mul(2).Div(5)})
	draw.CatmullRom.Scale(small, small.Bounds(), full, full.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	must(t, png.Encode(&out, small))
	return out.Bytes()
}

func runBlock(t *testing.T, dir, body string, long bool) {
	for line := range strings.Lines(strings.NewReplacer("\\\n", "", "go run ./cmd/vpinn", "vpinn").Replace(body)) {
		if !commandToRun.MatchString(line) {
			continue
		}
		want := 0
		if comment := expectedStatus.FindStringSubmatch(line); comment != nil {
			want, _ = strconv.Atoi(comment[1])
		}
		if !*redraw && strings.HasPrefix(line, "vpinn solve ") && !strings.Contains(line, "--write") {
			line = strings.Replace(line, "--out ", "--write model,result --out ", 1)
		}
		cmd := exec.Command("sh", "-c", strings.TrimPrefix(line, "time "))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "SLURM_ARRAY_TASK_ID=1")
		if long {
			cmd.Env = append(cmd.Env, cutShort+"=1")
		}
		output, err := cmd.CombinedOutput()
		nothingToReport := strings.HasPrefix(line, "vpinn report ") && strings.Contains(string(output), ": missing ")
		if status := statusOf(err); status != want && !(long && (status == exitInterrupted || nothingToReport)) {
			t.Errorf("%sexit status %d, want %d:\n%s", line, status, want, output)
		}
	}
}

func runPython(t *testing.T, dir, body string) {
	if exec.Command("python3", "-c", "import numpy").Run() != nil {
		t.Skip("there is no python3 with NumPy")
	}
	cmd := exec.Command("python3", "-c", body)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}
