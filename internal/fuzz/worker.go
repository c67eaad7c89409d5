package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/schedule"
)

// A request is a case on its way to a worker.
type request struct {
	Source  string
	Outputs []string
	Setup   Setup
	Rigour  rigour
}

// A verdict is what became of a case.
type verdict struct {
	// Message is empty if it passed. Its first line tells one fault from another.
	Message string
	Refused bool
	Reached []string
	Took    time.Duration
}

func (v verdict) failed() bool { return v.Message != "" && !v.Refused }

var particulars = regexp.MustCompile(`\S+\.(go|s):\d+:? ?|\b(0x[0-9a-f]+|[a-zA-Z_]*\d+\w*|[xycw])\b|; .*`)

// cause is the start of the message, without the names and numbers of one case.
func (v verdict) cause() string {
	first, _, _ := strings.Cut(v.Message, "\n")
	return particulars.ReplaceAllStringFunc(first, func(match string) string {
		if strings.ContainsAny(match, ":;") {
			return ""
		}
		return "_"
	})
}

// judge runs a case in this process.
func judge(r request) (v verdict) {
	start := clock()
	defer func() {
		if p := recover(); p != nil {
			v = verdict{Message: fmt.Sprintf("panic: %v\n%s", p, placesIn(string(debug.Stack())))}
		}
		v.Took = clock() - start
	}()
	built, err := runScript(r.Source)
	if err != nil {
		return verdict{Message: "the case is not Go: " + err.Error()}
	}
	var outputs []lux.Output
	for _, name := range r.Outputs {
		outputs = append(outputs, built.vars[name].Interface().(lux.Output))
	}
	t := trial{Setup: r.Setup, rigour: r.Rigour, reached: built.called}
	if err := t.compare(built.vars[scheduleName].Interface().(*schedule.Schedule), outputs); err != nil {
		if errors.Is(err, errTooLarge) {
			err = refusal{errTooLarge}
		}
		_, refused := errors.AsType[refusal](err)
		return verdict{Message: err.Error(), Refused: refused}
	}
	return verdict{Reached: slices.Collect(maps.Keys(t.reached))}
}

const workerVariable = "LUX_FUZZ_WORKER"

// ServeIfWorker must start the main function of a program that runs a [Campaign],
// which starts that program again for its workers. In those it does not return.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	go watchMemory()
	requests, verdicts := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		if requests.Decode(&r) != nil || verdicts.Encode(judge(r)) != nil {
			os.Exit(0)
		}
	}
}

// watchMemory ends a worker whose case has run away, before the system must.
func watchMemory() {
	const limit = 3 << 30
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(time.Second / 2) {
		if metrics.Read(heap); heap[0].Value.Uint64() > limit {
			debug.SetTraceback("all")
			panic("the case needs over 3 GiB")
		}
	}
}

// A worker runs cases in another process, which it starts whenever there is none.
type worker struct {
	// command is this program if it is empty.
	command  []string
	env      []string
	patience time.Duration

	cmd      *exec.Cmd
	requests io.WriteCloser
	verdicts *json.Decoder
	stderr   bytes.Buffer
}

func (w *worker) start() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program)
	if len(w.command) > 0 {
		cmd = exec.Command(w.command[0], w.command[1:]...)
	}
	// Collecting seldom is much faster, and a shader cache would only grow.
	cmd.Env = slices.Concat([]string{"GOGC=800", "GOMEMLIMIT=2GiB", "MESA_SHADER_CACHE_DISABLE=true", workerVariable + "=1"}, w.env, os.Environ())
	w.stderr.Reset()
	cmd.Stderr = &w.stderr
	stdin, noInput := cmd.StdinPipe()
	stdout, noOutput := cmd.StdoutPipe()
	if err := errors.Join(noInput, noOutput, cmd.Start()); err != nil {
		return err
	}
	w.cmd, w.requests, w.verdicts = cmd, stdin, json.NewDecoder(stdout)
	return nil
}

// stop ends the process, and says how it ended.
func (w *worker) stop() error {
	if w.cmd == nil {
		return nil
	}
	err := errors.Join(w.requests.Close(), w.cmd.Wait())
	w.cmd = nil
	return err
}

func (w *worker) run(c testCase, r rigour) (v verdict) {
	if w.cmd == nil {
		if err := w.start(); err != nil {
			return verdict{Message: "no worker: " + err.Error()}
		}
	}
	process := w.cmd.Process
	timer := time.AfterFunc(w.patience, func() {
		// Go answers that signal with its stacks.
		if process.Signal(syscall.SIGQUIT) != nil {
			_ = process.Kill()
		}
	})
	err := json.NewEncoder(w.requests).Encode(request{c.source(), c.outputs, c.setup, r})
	if err == nil {
		err = w.verdicts.Decode(&v)
	}
	switch inTime := timer.Stop(); {
	case !inTime:
		return w.obituary(stuck)
	case err != nil:
		return w.obituary("the process crashed")
	case strings.HasPrefix(v.Message, validationFailed), strings.HasPrefix(v.Message, "panic"):
		_ = w.stop() // its device may be in any state
	}
	return v
}

const stuck = "the case did not end"

// obituary ends the process, and gives the start of its last words and the places in lux that they name.
func (w *worker) obituary(cause string) verdict {
	ended := w.stop()
	return verdict{Message: fmt.Sprintf("%s\n%v\n%.200s\n%s", cause, ended, w.stderr.String(), placesIn(w.stderr.String()))}
}

// placesIn shortens stack traces to their lines in lux.
func placesIn(stacks string) string {
	places := slices.Compact(ownPlace.FindAllString(stacks, -1))
	if n := len(places); n > 60 {
		places = slices.Delete(places, 30, n-30)
	}
	return strings.Join(places, " ")
}

var ownPlace = regexp.MustCompile(`\b(ir|bounds|simplify|eval|lower|schedule|auto|plan|spirv|hostcodegen|llvm|vk|buffer|lux)/\w+\.go:\d+`)
