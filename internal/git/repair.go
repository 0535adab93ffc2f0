package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Repair clears up after a git that was killed, or ran out of disk, in a bare repository.
// No other may be fetching into it or adding a work tree.
func (r Repo) Repair() {
	trees := filepath.Join(string(r), "worktrees")
	entries, _ := os.ReadDir(trees)
	for _, entry := range entries {
		if state := filepath.Join(trees, entry.Name()); isHalfAdded(state) {
			os.RemoveAll(state)
		}
	}
	_ = filepath.WalkDir(string(r), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path == trees: // others may be checking out there
			return fs.SkipDir
		case !entry.IsDir() && r.isLeftover(path):
			os.Remove(path)
		}
		return nil
	})
}

// isHalfAdded is true of the state of a work tree whose adding never ended. Its HEAD may name
// no commit, and every fetch then fails. Git keeps it locked until the end, and never prunes it.
func isHalfAdded(state string) bool {
	if _, err := os.Stat(filepath.Join(state, "gitdir")); os.IsNotExist(err) {
		return true
	}
	reason, err := os.ReadFile(filepath.Join(state, "locked"))
	return err == nil && strings.HasPrefix("initializing\n", string(reason))
}

// isLeftover is true of a lock, and of a part of a fetch, which can be as large as the repository.
func (r Repo) isLeftover(path string) bool {
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".lock") || name == "packed-refs.new" {
		return true
	}
	isObject := strings.HasPrefix(path, filepath.Join(string(r), "objects")+string(filepath.Separator))
	return isObject && (strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, ".tmp-") || strings.HasSuffix(name, ".keep"))
}
