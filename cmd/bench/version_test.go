package main

import (
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/occubench/occubench/store"
)

func TestVersionNamesTheSchemaThatMigrationsReach(t *testing.T) {
	db, err := store.Open(t.Context(), store.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	status, err := db.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	exit := execute(t.Context(), []string{"--version"}, &output, t.Output())
	want := regexp.MustCompile(fmt.Sprintf(`^bench version \d+\.\d+\.\d+, commit \S+, schema %d\n$`, status.Schema))
	if exit != 0 || !want.MatchString(output.String()) {
		t.Errorf("exit status %d and %q, want 0 and %s", exit, &output, want)
	}
}

func TestRecordedCommit(t *testing.T) {
	const hash = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ name, version, revision, modified, want string }{
		{"a checkout", "v0.0.0-20250331120000-0123456789ab", hash, "false", "0123456789ab"},
		{"a checkout at a tag", "v0.2.0", hash, "false", "0123456789ab"},
		{"an edited checkout", "v0.2.0+dirty", hash, "true", "0123456789ab+dirty"},
		{"a module at a commit", "v0.0.0-20250331120000-0123456789ab", "", "", "0123456789ab"},
		{"a module after a tag", "v0.2.1-0.20250331120000-0123456789ab", "", "", "0123456789ab"},
		{"a module at a tag", "v0.2.0", "", "", "v0.2.0"},
		{"nothing recorded", "(devel)", "", "", ""},
	} {
		info := &debug.BuildInfo{Main: debug.Module{Version: c.version}}
		if c.revision != "" {
			info.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: c.revision}, {Key: "vcs.modified", Value: c.modified}}
		}
		if got := recordedCommit(info); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
