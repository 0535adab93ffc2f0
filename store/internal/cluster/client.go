package cluster

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is where the cluster lies.
func (c *Cluster) Folder() string { return c.path("") }

// Client prepares a program to connect to the cluster. That is of the cluster's own version, so that a backup
// goes back into it; but psql is the newest, as is the pg_restore whose scripts it is given.
func (c *Cluster) Client(ctx context.Context, program string, args []string) (*exec.Cmd, error) {
	binaries, err := c.binaries()
	if err != nil {
		return nil, err
	}
	path, err := exec.LookPath(filepath.Join(binaries, program))
	if err != nil || program == "psql" {
		path, err = NewestProgram(program)
	}
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append([]string{"--dbname=" + connString(childDir)}, args...)...)
	// These would win over the socket.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "PGHOSTADDR=") || strings.HasPrefix(setting, "PGSERVICE=")
	})
	cmd.ExtraFiles = []*os.File{c.dir}
	return cmd, nil
}

// NewestProgram finds a program such as psql, which can then talk to any older server.
func NewestProgram(program string) (string, error) {
	dirs := installed(program)
	if len(dirs) == 0 {
		return "", fmt.Errorf("%s is not installed; install it (on Debian or Ubuntu: sudo apt-get install postgresql-client)", program)
	}
	return filepath.Join(dirs[slices.Max(slices.Collect(maps.Keys(dirs)))], program), nil
}
