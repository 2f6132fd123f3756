package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```")
	link        = regexp.MustCompile(`]\(([^)#\s]*)(?:#([^)\s]+))?[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\d _-]`)
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	sourceFile  = regexp.MustCompile("`([\\w/*]+/[\\w*]+\\.go)`")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// pages returns the paths of the README, the changelog and the pages of the manual.
func pages(t *testing.T) []string {
	top, _ := filepath.Glob(root + "/*.md")
	manual, _ := filepath.Glob(root + "/docs/*.md")
	if len(top) == 0 || len(manual) == 0 {
		t.Fatal("no pages found")
	}
	return append(top, manual...)
}

// anchors returns the anchors that GitHub gives to the headings of a page.
func anchors(text string) []string {
	var all []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksAndSourceFilesExist(t *testing.T) {
	for _, page := range pages(t) {
		prose := fencedBlock.ReplaceAllString(readText(t, page), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if text, err := os.ReadFile(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(string(text)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
		for _, match := range sourceFile.FindAllStringSubmatch(prose, -1) {
			if found, _ := filepath.Glob(filepath.Join(root, match[1])); len(found) == 0 {
				t.Errorf("%s: there is no file %s", page, match[1])
			}
		}
	}
}

// TestImportsRunDown holds every package to the table in docs/architecture.md: it has a row there, and imports only from later rows.
func TestImportsRunDown(t *testing.T) {
	_, table, _ := strings.Cut(readText(t, root+"/docs/architecture.md"), "| Package | Job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for i, line := range strings.Split(table, "\n") {
		for _, match := range codeSpan.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
			rows[match[1]] = i
		}
	}

	list := exec.Command("go", "list", "-f", `{{.Module.Path}} {{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	output, err := list.Output()
	must(t, err)
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		module := paths[0] + "/"
		name := strings.TrimPrefix(paths[1], module)
		if _, listed := rows[name]; !listed {
			t.Errorf("%s is not in the table", name)
		}
		for _, path := range paths[2:] {
			if imported, ours := strings.CutPrefix(path, module); ours && rows[imported] <= rows[name] {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
}
