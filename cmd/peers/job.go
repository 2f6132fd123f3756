package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// job is one solve of ours. Each runs in a new process, as a user's would.
type job struct {
	Problem   string
	Flags     options.Values
	Threads   int  // zero is one
	Points    int  // replaces the number of random points of a strong preset
	Steps     bool // report the median optimiser step, not the whole solve
	ByLargest bool // judge by the largest error, not by grid_rms
	Purego    bool
	Truth     [][]float64 // rows of a point and u; the accuracy is then the largest error at them
}

// with returns the job with one more flag, unless it has that already.
func (j job) with(key, value string) job {
	flags := options.Values{key: value}
	maps.Insert(flags, maps.All(j.Flags))
	j.Flags = flags
	return j
}

// build returns the problem and the settings of the job.
func (j job) build() (*vpinn.Problem, *vpinn.Settings, error) {
	name := j.Problem
	if name == "ellipse" {
		name = scripts + "/ellipse.yaml"
	}
	file, err := cases.Open(name)
	if err != nil {
		return nil, nil, err
	}
	request, err := options.New(file, j.Flags)
	if err != nil {
		return nil, nil, err
	}
	problem, settings, err := request.Build()
	if err != nil {
		return nil, nil, err
	}
	settings.Threads = cmp.Or(j.Threads, 1)
	if j.Points > 0 {
		settings.Form = vpinn.Strong{Points: j.Points}
	}
	return problem, settings, nil
}

// run does the job in a process that has no more cores than threads.
func (j job) run() (s sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	cmd := exec.Command(self, "--job")
	if j.Purego {
		cmd = exec.Command("go", "run", "-tags", "purego", "./cmd/peers", "--job")
	}
	request, err := json.Marshal(j)
	if err != nil {
		return s, err
	}
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), os.Stderr
	cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cmp.Or(j.Threads, 1)))
	reply, err := cmd.Output()
	if err != nil {
		return s, fmt.Errorf("%s %v: %w", j.Problem, j.Flags, err)
	}
	return s, json.Unmarshal(reply, &s)
}

// serveJob is the other end of job.run: it reads a job, does it, and writes its sample.
func serveJob(in io.Reader, out io.Writer) error {
	var j job
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return err
	}
	problem, settings, err := j.build()
	if err != nil {
		return err
	}
	var s sample
	if j.Steps {
		s, err = measureSteps(problem, settings)
	} else {
		s, err = measureSolve(problem, settings, j)
	}
	if err != nil {
		return err
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	s.Memory = float64(memory.Sys)
	return json.NewEncoder(out).Encode(s)
}

// measureSolve times Solve with its error estimate. As for the peers, the
// comparison with the exact solution is not counted. Without one, the accuracy is the estimate.
func measureSolve(problem *vpinn.Problem, settings *vpinn.Settings, j job) (sample, error) {
	res, err := vpinn.Solve(context.Background(), problem, settings)
	if err != nil {
		return sample{}, err
	}
	setup := fmt.Sprintf("%s, %d parameters", res.Trial, res.Params)
	s := sample{Seconds: res.Seconds, Converged: res.Verdict == vpinn.Converged, Setup: setup}
	switch {
	case j.Truth != nil:
		for _, row := range j.Truth {
			point, u := row[:len(row)-1], row[len(row)-1]
			s.Accuracy = max(s.Accuracy, math.Abs(res.At(point...)-u))
		}
	case res.Errors == nil:
		s.Accuracy = res.Estimate
	case j.ByLargest:
		s.Accuracy = res.Errors.Max
	default:
		s.Accuracy = res.Errors.GridRMS
	}
	return s, nil
}

// measureSteps returns the median time and allocation between steps, checks aside.
func measureSteps(problem *vpinn.Problem, settings *vpinn.Settings) (sample, error) {
	var seconds, allocated []float64
	var last time.Time
	var before, now runtime.MemStats
	settings.Progress = func(step vpinn.Step) {
		elapsed := time.Since(last)
		runtime.ReadMemStats(&now)
		if !last.IsZero() && step.Estimate == 0 {
			seconds = append(seconds, elapsed.Seconds())
			allocated = append(allocated, float64(now.TotalAlloc-before.TotalAlloc))
		}
		runtime.ReadMemStats(&before)
		last = time.Now()
	}
	res, err := vpinn.Solve(context.Background(), problem, settings)
	if err != nil {
		return sample{}, err
	}
	if len(seconds) == 0 {
		return sample{}, errors.New("the solve ended before a step could be timed")
	}
	return sample{Seconds: median(seconds), Allocated: median(allocated), Accuracy: res.Loss}, nil
}
