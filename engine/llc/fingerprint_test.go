package llc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// putFile writes an executable file, and makes its folder.
func putFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestResponseFilesFollowLLVMsRules(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "inner", "-from-working-folder")
	putFile(t, "a=b/inner", "-from-beside")
	putFile(t, "with space", "-O1")
	for text, want := range map[string][]string{
		"-a\t-b\r\n-c\n":                         {"-a", "-b", "-c"},
		`'-a\b c'"d\e"\ f '' "open`:              {"-ab cde f", "open"},
		"# -a\\\nb -c\x00d":                      {"#", "-a\nb", "-c"},
		"@inner @inner":                          {"-from-working-folder", "-from-working-folder"},
		`"@with space" @missing`:                 {"-O1", "@missing"},
		"\xef\xbb\xbf@inner":                     {"-from-working-folder"},
		"\xff\xfe@\x00i\x00n\x00n\x00e\x00r\x00": {"-from-working-folder"},
		"\xfe\xff\x00-\x00a":                     {"-a"},
	} {
		putFile(t, "a=b/outer", text)
		got, err := expandResponseFiles([]string{"@a=b/outer"}, nil)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
	putFile(t, "inner", "@./a=b/outer")
	putFile(t, "a=b/outer", "@inner")
	if _, err := expandResponseFiles([]string{"@a=b/outer"}, nil); err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Errorf("a cycle gives %v", err)
	}
}

func TestFlagsInResponseFilesCountAsAnyOther(t *testing.T) {
	real := testenv.LLC(t, 22)
	t.Chdir(t.TempDir())
	putFile(t, "outer", "@label=linux/inner")
	putFile(t, "label=linux/inner", "-mattr=+wavefrontsize64")
	e := open(t, real+" -mattr=+xnack @outer")
	if e.identity.Fingerprint != open(t, real+" -mattr=+xnack -mattr=+wavefrontsize64").identity.Fingerprint {
		t.Error("the same flags give another fingerprint")
	}
	if e.Features() != ",+xnack,+wavefrontsize64" {
		t.Errorf("the model gets the features %q", e.Features())
	}
	for text, want := range map[string]string{"-mcpu=gfx908": "leave out -mcpu", "@/dev/null": "not a regular file"} {
		putFile(t, "label=linux/inner", text)
		_, err := Open(t.Context(), real+" @outer", 0)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestFilesInFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []string{"a=b/alone", "a=b/value", "c,d", "first", "keyed", "second"}
	for _, path := range want {
		putFile(t, path, "x")
	}
	got := filesIn([]string{"-p", "a=b/alone", "-q=a=b/value", "-r=c,d", "-s=first,missing,second", "-t=key=keyed", "-u=."})
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadedLibrariesCount(t *testing.T) {
	real := testenv.LLC(t, 22)
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	compile := func(name, source string, flags ...string) {
		t.Helper()
		putFile(t, "lib/source.c", source)
		out, err := exec.Command("cc", append([]string{"-shared", "-fPIC", "-o", "lib/" + name, "lib/source.c"}, flags...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	compile("libhelper.so", "int helper(void) { return 1; }")
	compile("plugin.so", "int helper(void); int plugin(void) { return helper(); }", "-Llib", "-lhelper")
	t.Setenv("LD_LIBRARY_PATH", filepath.Join(dir, "lib"))
	wantLoaded := func(what string, e *Engine) {
		t.Helper()
		var names []string
		for _, file := range e.files {
			names = append(names, filepath.Base(file.path))
		}
		if e.identity.Opaque || !slices.Contains(names, "plugin.so") || !slices.Contains(names, "libhelper.so") || slices.Contains(names, "libc.so.6") {
			t.Errorf("%s: the fingerprint covers %q; opaque: %t", what, names, e.identity.Opaque)
		}
	}
	wantLoaded("a plugin that the loader finds", open(t, real+" -load plugin.so"))
	putFile(t, "flags", "--load=lib/plugin.so")
	wantLoaded("a plugin in a response file", open(t, real+" @flags"))
	if !open(t, real+" -load=missing.so").identity.Opaque {
		t.Error("an engine is taken to be known although its plugin is not")
	}

	if err := os.Symlink(real, "label=llc"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_PRELOAD", "plugin.so")
	wantLoaded("a preloaded library", open(t, "./label=llc"))
}

func TestWrappersThatMayDifferHaveOtherFingerprints(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	const text = `#!/bin/sh
echo "LLVM version 22.1.0"
echo "$@" >>"$(dirname "$0")/calls"
: "$(dirname "$0")/real/backend" @flags.rsp $EXTRA
`
	putFile(t, "old/llc", text)
	putFile(t, "new/llc", text)
	putFile(t, "flags.rsp", "@inner.rsp")
	t.Setenv("PATH", filepath.Join(dir, "bin")+":"+os.Getenv("PATH"))
	command := filepath.Join(dir, "old/llc")
	last := open(t, command).identity.Fingerprint
	if open(t, "old/llc").identity.Fingerprint != last {
		t.Error("a wrapper that keeps a log is never the same")
	}
	for _, step := range []struct {
		what   string
		change func()
	}{
		{"path", func() { command = filepath.Join(dir, "new/llc") }},
		{"file beside it", func() { putFile(t, "new/real/backend", "1") }},
		{"content of that file", func() { putFile(t, "new/real/backend", "2") }},
		{"nested response file", func() { putFile(t, "inner.rsp", "-O0") }},
		{"variable", func() { t.Setenv("EXTRA", "tool") }},
		{"program on PATH", func() { putFile(t, "bin/tool", "1") }},
		{"LD_LIBRARY_PATH", func() { t.Setenv("LD_LIBRARY_PATH", dir) }},
		{"command", func() { command = "env X=1 " + command }},
		{"file behind env", func() { putFile(t, "new/real/backend", "3") }},
		{"set of files", func() { t.Chdir(t.TempDir()) }},
		{"working folder", func() { t.Chdir(t.TempDir()) }},
	} {
		step.change()
		id := open(t, command).identity
		if id.Fingerprint == last || !id.Opaque {
			t.Errorf("another %s goes unnoticed", step.what)
		}
		last = id.Fingerprint
	}
}

func TestLLCBehindAWrapperIsWatched(t *testing.T) {
	real := testenv.LLC(t, 22)
	e := open(t, "env X=1 "+filepath.Base(real))
	if !slices.ContainsFunc(e.files, func(f watchedFile) bool { return isLLVMLibrary(f.path) }) {
		t.Errorf("only %v are watched", e.files)
	}
}
