package cluster

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// packagedDirs are where distributions put each major version, away from PATH.
var packagedDirs = []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"}

var (
	versionInDir    = regexp.MustCompile(`(\d+)/bin$`)
	versionInBanner = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// newestBinaries returns the folder of the newest PostgreSQL.
func newestBinaries() (string, error) {
	dirs := installed("postgres")
	if len(dirs) == 0 {
		return "", notInstalled("PostgreSQL", "postgresql")
	}
	return dirs[slices.Max(slices.Collect(maps.Keys(dirs)))], nil
}

// binaries returns the folder of the major version that created the cluster; no other can read its data.
func (c *Cluster) binaries() (string, error) {
	text, err := os.ReadFile(c.path("data/PG_VERSION"))
	if err != nil {
		return "", err
	}
	version := strings.TrimSpace(string(text))
	major, err := strconv.Atoi(version)
	if err != nil {
		return "", fmt.Errorf("PG_VERSION holds %q, which is no version", version)
	}
	if dir, ok := installed("postgres")[major]; ok {
		return dir, nil
	}
	return "", notInstalled("PostgreSQL "+version+", which created it,", "postgresql-"+version)
}

func notInstalled(what, debianPackage string) error {
	return fmt.Errorf("%s is not installed; install it (on Debian or Ubuntu: sudo apt-get install %s), "+
		"or name another database with --db or BENCH_DB", what, debianPackage)
}

// installed returns the folders that hold a program, by major version.
func installed(program string) map[int]string {
	dirs := map[int]string{}
	add := func(dir string, version []string) {
		if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil || version == nil {
			return
		}
		if major, err := strconv.Atoi(version[1]); err == nil {
			dirs[major] = dir
		}
	}
	// All of PATH counts, since a newer version may have been put before the one that we need.
	for _, dir := range slices.Backward(filepath.SplitList(os.Getenv("PATH"))) {
		path, err := filepath.EvalSymlinks(filepath.Join(dir, program))
		isProgram := err == nil && filepath.Base(path) == program // and no link to a wrapper
		if isProgram && filepath.IsAbs(dir) {
			banner, _ := exec.Command(path, "--version").Output()
			add(filepath.Dir(path), versionInBanner.FindStringSubmatch(string(banner)))
		}
	}
	for _, pattern := range packagedDirs {
		matches, _ := filepath.Glob(pattern)
		for _, dir := range matches {
			add(dir, versionInDir.FindStringSubmatch(dir))
		}
	}
	return dirs
}
