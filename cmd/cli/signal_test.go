//go:build unix

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// longSolve holds the arguments of a solve or a study that only a signal or --max-time ends.
const longSolve = " bvp-3.7 --preset paper --iters 1e9 --image-format svg"

// signalled runs a command line with --out, sends it a signal, and returns its folder and its exit status.
func signalled(t *testing.T, line string, signal os.Signal) (dir string, status int) {
	dir = filepath.Join(t.TempDir(), "out")
	words := append(strings.Fields(line), "--out", dir)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The folder appears once signals are caught.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	return dir, statusOf(cmd.Wait())
}

func TestSignalsWriteTheBestState(t *testing.T) {
	t.Parallel()
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if s == syscall.SIGHUP && signal.Ignored(s) {
			continue // the tests themselves run under nohup
		}
		dir, status := signalled(t, "vpinn solve"+longSolve+" --write model,result", s)
		result, _ := os.ReadFile(filepath.Join(dir, "result.json"))
		_, err := vpinn.ReadModel(filepath.Join(dir, "model.json"))
		if err != nil || status != exitInterrupted || !bytes.Contains(result, []byte(`"interrupted"`)) {
			t.Errorf("solve, %v: exit status %d, model: %v, result: %s", s, status, err, result)
		}
		if _, status := signalled(t, "vpinn compare"+longSolve, s); status != exitInterrupted {
			t.Errorf("compare, %v: exit status %d", s, status)
		}
	}
}

func TestNohupOutlastsAHangUp(t *testing.T) {
	t.Parallel()
	dir, status := signalled(t, "nohup vpinn solve"+longSolve+" --write result --max-time 0.3", syscall.SIGHUP)
	result, err := os.ReadFile(filepath.Join(dir, "result.json"))
	if err != nil || status == exitInterrupted || bytes.Contains(result, []byte(`"interrupted"`)) {
		t.Errorf("exit status %d, %v, result: %s", status, err, result)
	}
}
