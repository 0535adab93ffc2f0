package llc

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

var (
	errorPrefix   = regexp.MustCompile(`^(.*?: )?(error|LLVM ERROR): `)
	placePattern  = regexp.MustCompile(`^.*(?:<input>|YAML):(\d+):(\d+): (?:error: )?`)
	signature     = regexp.MustCompile(`^in function (\S+) .*?\): `)
	runningPass   = regexp.MustCompile(`Running pass ['"](.*)['"] on (?:machine )?function ['"]@?(.*)['"]`)
	warningPrefix = regexp.MustCompile(`^(\S+: )?(warning|note): `)
	brokenModule  = regexp.MustCompile(`input module|^Broken (module|function) found`)
	machineFaults = regexp.MustCompile(`out of memory|bad_alloc|Cannot allocate memory|failed to map segment`)
)

// diagnostics is what matters in llc's standard error.
type diagnostics struct {
	firstError  string
	unsupported string // a processor or feature that llc ignored
	badCode     string // the verifier's first complaint
	pass        string // what was running at a crash
	firstLine   string
	assertion   string // or the message of an llvm_unreachable
	outOfMemory bool
}

func (d diagnostics) isIOFailure() bool {
	return strings.Contains(d.firstError, "IO failure") || strings.Contains(d.firstError, "Could not open input file")
}

func readDiagnostics(stderr string) (d diagnostics) {
	var previous string
	inModule := false // the new pass manager dumps the whole module first
	for line := range strings.Lines(stderr) {
		line = strings.TrimRight(line, "\n")
		if strings.HasPrefix(line, "*** IR ") {
			inModule = line == "*** IR Dump At Start ***"
		}
		switch {
		case line == "" || inModule || isDumpLine(line) || strings.HasPrefix(line, "remark: "):
			continue
		case strings.HasPrefix(line, "*** Bad machine code: "):
			d.badCode = cmp.Or(d.badCode, strings.Trim(line, "* "))
		case strings.Contains(line, "' is not a recognized "):
			unsupported, _, _ := strings.Cut(line, " (ignoring")
			d.unsupported = cmp.Or(d.unsupported, unsupported)
		case machineFaults.MatchString(line):
			d.outOfMemory = true
		case errorPrefix.MatchString(line):
			d.firstError = cmp.Or(d.firstError, line)
		default:
			if m := runningPass.FindStringSubmatch(line); m != nil {
				d.pass = fmt.Sprintf(" in pass '%s' on %s", m[1], m[2])
			}
		}
		switch {
		case stackDumpLine.MatchString(line), warningPrefix.MatchString(line):
			continue
		case strings.Contains(line, "Assertion"), strings.Contains(line, "terminate called"):
			d.assertion = cmp.Or(d.assertion, line)
		case strings.HasPrefix(line, "UNREACHABLE executed"):
			d.assertion = cmp.Or(d.assertion, previous, line)
		}
		d.firstLine = cmp.Or(d.firstLine, line)
		previous = line
	}
	d.firstError, d.firstLine, d.assertion = steady(d.firstError), steady(d.firstLine), steady(d.assertion)
	return d
}

// diagnose says what went wrong with a process, or returns nil. It does not trust
// exit status 0.
func diagnose(out process.Outcome, opts engine.Options) *input.Problem {
	if out.TimedOut {
		return input.NewProblem(engine.Timeout, "llc did not finish within %v (--timeout)", opts.Timeout)
	}
	signal := out.Signal
	if out.Code > 128 && out.Code < 160 { // as a wrapper's shell reports it
		signal = syscall.Signal(out.Code - 128)
	}
	d := readDiagnostics(out.Stderr)
	switch {
	case d.unsupported != "":
		return input.Failure("llc says that %s", d.unsupported)
	case d.outOfMemory && !out.Succeeded():
		return input.NewProblem(engine.Crashed, "llc ran out of memory%s; the cap is %d MiB (--memory)", d.pass, opts.Memory>>20)
	case d.isIOFailure():
		return input.NewProblem(engine.Crashed, "%s", d.firstError) // the machine's fault, not the file's
	case d.firstError != "" && (signal == 0 || signal == syscall.SIGABRT):
		return input.Failure("%s", tidyError(d))
	case signal != 0:
		detail := ""
		if d.assertion != "" {
			detail = ": " + d.assertion
		}
		return input.NewProblem(engine.Crashed, "llc was ended by %s%s%s", unix.SignalName(signal), d.pass, detail)
	case out.Code != 0:
		return input.NewProblem(engine.Crashed, "llc exited with status %d: %s", out.Code, cmp.Or(d.firstLine, "no message"))
	}
	return nil
}

// tidyError keeps the place and the cause. The file's name is in the row beside it.
func tidyError(d diagnostics) string {
	text := d.firstError
	if placePattern.MatchString(text) {
		return placePattern.ReplaceAllString(text, "line $1, column $2: ")
	}
	if _, cause, ok := strings.Cut(text, "LLVM ERROR: "); ok {
		text = cause
	} else {
		text = text[strings.LastIndex(text, "error: ")+len("error: "):]
	}
	text = signature.ReplaceAllString(strings.TrimPrefix(text, "<unknown>:0:0: "), "in function $1: ")
	switch {
	case d.badCode != "":
		return d.badCode
	case brokenModule.MatchString(text) && d.firstLine != d.firstError:
		return "the IR is invalid: " + d.firstLine
	}
	return text
}
