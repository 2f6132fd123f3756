package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// interpreter is one Python process for all the peers, so that the imports are done once.
// It starts with the first request.
type interpreter struct {
	path     string
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	versions string
}

// request names a function of serve.py under "call", and gives its arguments.
type request map[string]any

// peerEnvironment gives one thread, lets OpenBLAS detect the processor, and makes
// glibc reuse freed arrays, which it would otherwise map and fault in anew.
func peerEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	return append(env, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "TORCHINDUCTOR_COMPILE_THREADS=1",
		"MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=1073741824", "PYTHONDONTWRITEBYTECODE=1")
}

// start runs serve.py, whose first reply is the versions.
func (p *interpreter) start() error {
	cmd := exec.Command(p.path, scripts+"/serve.py")
	cmd.Env, cmd.Stderr = peerEnvironment(), os.Stderr
	requests, errIn := cmd.StdinPipe()
	replies, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return fmt.Errorf("%w; give --python the Python of %s/environment.yml", err, scripts)
	}
	p.cmd, p.requests, p.replies = cmd, requests, json.NewDecoder(replies)
	return p.receive(&p.versions)
}

func (p *interpreter) receive(reply any) error {
	if err := p.replies.Decode(reply); err != nil {
		p.stop()
		return fmt.Errorf("%s stopped with the message above; it needs the packages of %s/environment.yml", p.path, scripts)
	}
	return nil
}

// ask sends a request and decodes its reply.
func (p *interpreter) ask(r request, reply any) error {
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return err
		}
	}
	if err := json.NewEncoder(p.requests).Encode(r); err != nil {
		return err
	}
	return p.receive(reply)
}

// call is ask for a request that makes one run.
func (p *interpreter) call(r request) (s sample, err error) {
	err = p.ask(r, &s)
	return s, err
}

func (p *interpreter) stop() {
	if p.cmd != nil {
		p.requests.Close()
		_ = p.cmd.Wait() // Python has told its own failure on stderr
		p.cmd = nil
	}
}
