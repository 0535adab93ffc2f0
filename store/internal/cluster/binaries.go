package cluster

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// packagedDirs are where distributions put each major version, away from PATH.
var packagedDirs = []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"}

var (
	versionInDir    = regexp.MustCompile(`(\d+)/bin$`)
	versionInBanner = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// newestBinaries returns the folder of the newest PostgreSQL.
func newestBinaries() (string, error) {
	dirs := installed()
	if len(dirs) == 0 {
		return "", notInstalled("PostgreSQL", "postgresql")
	}
	return dirs[slices.Max(slices.Collect(maps.Keys(dirs)))], nil
}

// binariesFor returns the folder of one major version; no other can read its data.
func binariesFor(version string) (string, error) {
	major, err := strconv.Atoi(version)
	if err != nil {
		return "", fmt.Errorf("PG_VERSION holds %q, which is no version", version)
	}
	if dir, ok := installed()[major]; ok {
		return dir, nil
	}
	return "", notInstalled("PostgreSQL "+version+", which created it,", "postgresql-"+version)
}

func notInstalled(what, debianPackage string) error {
	return fmt.Errorf("%s is not installed; install it (on Debian or Ubuntu: sudo apt-get install %s), "+
		"or name another database with --db or BENCH_DB", what, debianPackage)
}

// installed returns the folders that hold a server, by major version.
func installed() map[int]string {
	dirs := map[int]string{}
	add := func(dir string, version []string) {
		if _, err := exec.LookPath(filepath.Join(dir, "postgres")); err != nil || version == nil {
			return
		}
		if major, err := strconv.Atoi(version[1]); err == nil {
			dirs[major] = dir
		}
	}
	if server, err := exec.LookPath("postgres"); err == nil {
		if server, err = filepath.EvalSymlinks(server); err == nil {
			banner, _ := exec.Command(server, "--version").Output()
			add(filepath.Dir(server), versionInBanner.FindStringSubmatch(string(banner)))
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
