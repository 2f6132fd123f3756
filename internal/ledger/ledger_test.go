package ledger

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReplaceRemovesOnlyUneditedFilesOfItsOwn(t *testing.T) {
	l := Ledger{Dir: t.TempDir(), Name: ".list"}
	err := l.Replace([]File{{Name: "again"}, {Name: "stale"}, {Name: "edited"}, {Name: "series/0"}})
	for _, name := range []string{"edited", "notes"} {
		if err == nil {
			err = os.WriteFile(filepath.Join(l.Dir, name), []byte("mine"), 0o666)
		}
	}
	if err == nil {
		err = l.Replace([]File{{Name: "again", Data: []byte("new")}})
	}
	if err != nil {
		t.Fatal(err)
	}
	left, _ := fs.Glob(os.DirFS(l.Dir), "*")
	if got := strings.Join(left, " "); got != ".list again edited notes" {
		t.Errorf("the folder holds %s", got)
	}
	if own := l.Files(); len(own) != 1 || string(own[0].Data) != "new" {
		t.Errorf("the ledger lists %q", own)
	}
}

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	parent := t.TempDir()
	err := Ledger{Dir: filepath.Join(parent, "run"), Name: ".list"}.Replace([]File{{Name: "../x"}})
	if written, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), "outside the folder") || len(written) > 0 {
		t.Errorf("wrote %v, with the error %v", written, err)
	}
}
