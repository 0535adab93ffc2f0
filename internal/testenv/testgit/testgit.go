// Package testgit makes git repositories for tests.
package testgit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/git"
)

// Repo is a repository that fails its test on any error.
type Repo struct {
	git.Repo
	t testing.TB
}

// New returns an empty repository on the branch main.
func New(t testing.TB) Repo {
	r := Repo{git.Repo(t.TempDir()), t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Path returns the path of the repository, or of a file in it.
func (r Repo) Path(parts ...string) string {
	return filepath.Join(append([]string{string(r.Repo)}, parts...)...)
}

// Git runs git, and returns its output.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Run(r.t.Context(), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}, args...)...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// Write writes an executable file into the work tree.
func (r Repo) Write(name, content string) {
	r.t.Helper()
	if err := os.WriteFile(r.Path(name), []byte(content), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

// Save commits all changes, if any, and returns the commit's hash.
func (r Repo) Save(subject string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", subject)
	return r.Git("rev-parse", "HEAD")
}
