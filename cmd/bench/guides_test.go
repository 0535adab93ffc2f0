package main

// The guides in docs are transcripts, and this file runs them, so that they cannot go stale.
//
// In a block that is fenced as "console", a line that starts with "$ " is a command, and the lines up to
// the next one are what it prints, on either stream. "..." alone stands for any lines, and inside a line for
// any text. Widths of columns do not count. A command must exit 0, unless "$ echo $?" shows its status.
// A block that is fenced with a file's name, as in "toml bench.toml", is written to that file.

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// guideStep is a command with its outcome, or else a file to write.
type guideStep struct {
	command string
	status  int
	file    string
	text    string // the command's output, or the file's content
}

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

func parseGuide(t *testing.T, page string) []guideStep {
	var steps []guideStep
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		language, file, body := block[1], block[2], block[3]
		if file != "" {
			steps = append(steps, guideStep{file: file, text: body})
		}
		if language != "console" {
			continue
		}
		if !strings.HasPrefix(body, "$ ") {
			t.Fatalf("a transcript does not start with a command:\n%s", body)
		}
		for _, entry := range strings.Split("\n"+body, "\n$ ")[1:] {
			command, output, _ := strings.Cut(entry, "\n")
			if command != "echo $?" {
				steps = append(steps, guideStep{command: command, text: output})
				continue
			}
			status, err := strconv.Atoi(strings.TrimSpace(output))
			if err != nil || len(steps) == 0 {
				t.Fatalf("%q is not the exit status of a command", output)
			}
			steps[len(steps)-1].status = status
		}
	}
	return steps
}

// squeezedLines returns the lines that are not blank, each with single spaces and a line end.
func squeezedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " ")+"\n")
		}
	}
	return lines
}

func matchesTranscript(output, transcript string) bool {
	var pattern strings.Builder
	for _, line := range squeezedLines(transcript) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)*`)
			continue
		}
		pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`))
	}
	return regexp.MustCompile(`^` + pattern.String() + `$`).MatchString(strings.Join(squeezedLines(output), ""))
}

func TestTranscriptMatching(t *testing.T) {
	const output = "first\n\nwaves   7→6  (run 2)\nlast\n"
	for transcript, want := range map[string]bool{
		"first\nwaves 7→6 (run 2)\nlast": true,
		"...\nwaves 7→6 (run ...)\n...":  true,
		"...\nwaves 7→5 (run ...)\n...":  false,
		"first\nlast":                    false,
		"first ... last":                 false,
		"...\nlast\n...\nfirst":          false,
		"":                               false,
	} {
		if got := matchesTranscript(output, transcript); got != want {
			t.Errorf("%q: got %v, want %v", transcript, got, want)
		}
	}
}

func TestGuides(t *testing.T) {
	testenv.LLC(t, 19)
	testenv.LLC(t, 22)
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"guide-llvm", "guide-kernel", "guide-nightly"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := parseGuide(t, testenv.ReadFile(t, filepath.Join(checkout, "docs", name+".md")))
			if len(steps) == 0 {
				t.Fatal("the guide has no transcript")
			}
			followGuide(t, steps, checkout)
		})
	}
}

func followGuide(t *testing.T, steps []guideStep, checkout string) {
	dir := t.TempDir()
	// TestMain has put bench on PATH. Nothing else is inherited, so that no database or setting of the user's is seen.
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "BENCH_HOME=" + filepath.Join(t.TempDir(), "home"), "OCCUBENCH=" + checkout,
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.org", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.org",
	}
	for _, step := range steps {
		if step.file != "" {
			if err := os.WriteFile(filepath.Join(dir, step.file), []byte(step.text), 0o666); err != nil {
				t.Fatal(err)
			}
			continue
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", step.command)
		cmd.Dir, cmd.Env = dir, env
		output, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatalf("$ %s\n%v", step.command, err)
		}
		status := cmd.ProcessState.ExitCode()
		if status != step.status || !matchesTranscript(string(output), step.text) {
			t.Fatalf("$ %s\n%s\nThat exited %d. The guide has the status %d, and:\n%s", step.command, output, status, step.status, step.text)
		}
	}
}
