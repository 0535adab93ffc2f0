// Package git asks the git program about repositories, and keeps work trees of them.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Repo is a repository, by the path of its folder or of a work tree.
type Repo string

var (
	hashPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	credentials = regexp.MustCompile(`://[^/\s]*@`)
)

// IsHash reports whether text is the full hash of a commit, as git prints it.
func IsHash(text string) bool { return hashPattern.MatchString(text) }

// Redact removes the user and password from each URL in text.
func Redact(text string) string { return credentials.ReplaceAllString(text, "://") }

// failure is a git that did not succeed. Its status is -1 if it was killed, or did not start.
type failure struct {
	message string
	status  int
}

func (f *failure) Error() string { return f.message }

// WasCutShort reports whether an error is that of a git that was killed or did not start, and so is no answer.
func WasCutShort(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status < 0
}

// Run runs git in the repository, and returns its output without the last line end.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.run(ctx, nil, nil, args)
}

// run adds settings of git's configuration, and environment variables.
func (r Repo) run(ctx context.Context, settings, environment, args []string) (string, error) {
	options := []string{"-C", string(r)}
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	// Under a hook these would point git at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
	})
	cmd.Env = slices.Concat(cmd.Env, environment, []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"})
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it removes its locks
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not on PATH; install it")
	case err != nil:
		message := fmt.Sprintf("git %s in %s: %s", args[0], r, Redact(cmp.Or(strings.TrimSpace(stderr.String()), err.Error())))
		return "", &failure{message, cmd.ProcessState.ExitCode()}
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Resolve returns the hash of the commit that a branch, tag or abbreviation names.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	hash, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil && ctx.Err() == nil && !WasCutShort(err) {
		err = fmt.Errorf("the repository has no revision %q", revision)
	}
	return hash, err
}

// Commits lists the hashes that git rev-list selects.
func (r Repo) Commits(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, append([]string{"rev-list"}, append(args, "--")...)...)
	return strings.Fields(out), err
}
