package main

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime/debug"

	"github.com/occubench/occubench/migrations"
)

// releaseNumber is in the source, so that every kind of build has it. The packages take theirs from --version.
const releaseNumber = "0.2.0"

// linkedCommit is set by make, since Go records no commit in a linked work tree or under -buildvcs=false.
var linkedCommit string

// version is what follows "bench version" in the answer to --version.
func version() string {
	commit := linkedCommit
	if info, ok := debug.ReadBuildInfo(); ok {
		commit = cmp.Or(commit, recordedCommit(info))
	}
	return fmt.Sprintf("%s, commit %s, schema %d", releaseNumber, cmp.Or(commit, "unknown"), migrations.Latest())
}

// pseudoVersion matches the end of the version that Go gives to a commit without a tag.
var pseudoVersion = regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})$`)

// recordedCommit returns the commit that Go recorded, in the form that scripts/commit.sh prints, or nothing.
func recordedCommit(info *debug.BuildInfo) string {
	var revision, suffix string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			suffix = "+dirty"
		}
	}
	if revision != "" {
		return fmt.Sprintf("%.12s%s", revision, suffix)
	}
	// "go install MODULE@VERSION" has no checkout, and records only the version. A tag stands for its commit.
	if match := pseudoVersion.FindStringSubmatch(info.Main.Version); match != nil {
		return match[1]
	}
	if info.Main.Version == "(devel)" {
		return ""
	}
	return info.Main.Version
}
