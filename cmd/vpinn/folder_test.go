//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/export"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

func TestSignalsWriteTheBestState(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir := filepath.Join(t.TempDir(), "out")
		cmd := exec.CommandContext(t.Context(), "vpinn", "solve", "bvp-3.7", "--preset", "paper", "--iters", "1e9", "--image-format", "svg", "--out", dir)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// The folder appears once signals are caught.
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if _, err := os.Stat(dir); err == nil {
				break
			}
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		status := statusOf(cmd.Wait())
		result, _ := os.ReadFile(filepath.Join(dir, "result.json"))
		if _, err := options.ReadModel(filepath.Join(dir, "model.json")); err != nil || status != exitInterrupted || !bytes.Contains(result, []byte(`"interrupted"`)) {
			t.Errorf("%v: exit status %d, model: %v, result: %s", signal, status, err, result)
		}
	}
}

// A solve that is killed has made only checkpoints.
func TestCheckpointsKeepTheEarlierResult(t *testing.T) {
	dir := t.TempDir()
	var output strings.Builder
	if run(t.Context(), []string{"solve", "bvp-3.7", "--image-format", "svg", "--out", dir}, console{nil, &output, &output}) != exitDone {
		t.Fatal(output.String())
	}
	earlier := map[string][]byte{}
	for _, name := range export.Files(dir) {
		earlier[name], _ = os.ReadFile(filepath.Join(dir, name))
	}
	model, err := options.ReadModel(filepath.Join(dir, "model.json"))
	if err != nil || earlier["solution.svg"] == nil {
		t.Fatal(err, export.Files(dir))
	}
	folder := &resultFolder{dir: dir}
	for range 2 {
		model.Theta[0]++
		if err := folder.checkpoint(model); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range earlier {
		if got, _ := os.ReadFile(filepath.Join(dir, "previous", name)); !bytes.Equal(got, want) {
			t.Errorf("%s is not kept", name)
		}
	}
	latest, err := options.ReadModel(filepath.Join(dir, "model.json"))
	if files := export.Files(dir); err != nil || latest.Theta[0] != model.Theta[0] || len(files) != 1 {
		t.Errorf("the folder holds %v, not the latest checkpoint alone: %v", files, err)
	}
}
