package corpus

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, files map[string]string) string {
	root := filepath.Join(t.TempDir(), "kernels")
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(root+"/"+name), 0o755))
		check(t, os.WriteFile(root+"/"+name, []byte(content), 0o644))
	}
	return root
}

func open(t *testing.T, root string, include ...string) *Corpus {
	t.Helper()
	c, err := Open(root, include)
	check(t, err)
	return c
}

func paths(c *Corpus) string {
	var list []string
	for _, f := range c.Files {
		list = append(list, f.Path)
	}
	return strings.Join(list, " ")
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write([]byte(text))
	w.Close()
	return out.String()
}

func zstdOf(text string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestOpenSelectsFiles(t *testing.T) {
	root := write(t, map[string]string{"a.ll": "", "B.MIR.GZ": "", "d.ll/c.bc.zst": "", "d.ll/e/a.llir": "", "notes.txt": "", "x.gz": ""})
	c := open(t, root+"/.")
	var formats []engine.Format
	for _, f := range c.Files {
		formats = append(formats, f.Format)
	}
	if c.Name != "kernels" || paths(c) != "B.MIR.GZ a.ll d.ll/c.bc.zst d.ll/e/a.llir" ||
		!slices.Equal(formats, []engine.Format{engine.MIR, engine.IR, engine.Bitcode, engine.IR}) {
		t.Errorf("got %s: %s, %v", c.Name, paths(c), formats)
	}
	for globs, want := range map[string]string{
		"a.*": "a.ll d.ll/e/a.llir", "./a.*": "a.ll", "d.ll/*": "d.ll/c.bc.zst", "**/e/** B*": "B.MIR.GZ d.ll/e/a.llir",
	} {
		if got := paths(open(t, root, strings.Fields(globs)...)); got != want {
			t.Errorf("%s selects %s, want %s", globs, got, want)
		}
	}
	if lone := open(t, root+"/d.ll/e/a.llir"); lone.Name != "a.llir" || paths(lone) != "a.llir" {
		t.Errorf("a lone file gives %s: %s", lone.Name, paths(lone))
	}
	for _, bad := range []struct{ path, globs, want string }{
		{root, "[", "not a valid glob"}, {root, "z*", "matches"}, {root + "/missing", "", "no such file"},
		{root + "/notes.txt", "", "found no input"}, {t.TempDir(), "", "found no input"},
	} {
		if _, err := Open(bad.path, strings.Fields(bad.globs)); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%+v gives %v", bad, err)
		}
	}
}

func TestReadNormalises(t *testing.T) {
	large := strings.Repeat("x", maxLine) + "\nx"
	for name, c := range map[string]struct{ saved, want string }{
		"empty.ll":   {"", ""},
		"bom.ll":     {"\ufeffé\r\nb\r\n", "é\nb\n"},
		"cr.mir":     {"a\rb\r", "a\nb\n"},
		"little.ll":  {"\xff\xfe\xe9\x00\r\x00\n\x00", "é\n"},
		"big.mir":    {"\xfe\xff\x00\xe9\x00\r\x00\n", "é\n"},
		"iconv.ll":   {"\xff\xfe\xff\xfea\x00\n\x00", "a\n"},
		"latin.ll":   {"\ufeff\xe9\n", "\xe9\n"},
		"mark.ll":    {"\xff\xfe", ""},
		"bytes.ll":   {"\xe9\x00\r \ufeff\r\n", "\xe9\x00\r \ufeff\n"},
		"code.ll":    {"BC\xc0\xde\r\n", "BC\xc0\xde\r\n"},
		"wrapped.bc": {"\xde\xc0\x17\x0b\r\n", "\xde\xc0\x17\x0b\r\n"},
		"a.ll.GZ":    {gzipped("a\r\n") + gzipped("b"), "a\nb"},
		"a.ll.zst":   {zstdOf("a\r\n"), "a\n"},
		"big.ll.zst": {zstdOf(large), large},
	} {
		input, err := open(t, write(t, map[string]string{name: c.saved})).Files[0].Read()
		if err != nil || string(input.Content) != c.want || input.Name != name {
			t.Errorf("%s: got %.40q (%v), want %.40q", name, input.Content, err, c.want)
		}
	}
}

// wantOutcomes checks that the corpus has these paths, and that reading each fails with that text.
func wantOutcomes(t *testing.T, c *Corpus, want map[string]string) {
	t.Helper()
	if len(c.Files) != len(want) {
		t.Errorf("got the files %s", paths(c))
	}
	for _, f := range c.Files {
		text, listed := want[f.Path]
		if _, err := f.Read(); !listed || (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
			t.Errorf("%s gives %v, want %q", f.Path, err, text)
		}
	}
}

func TestBrokenEntriesAreListedWithTheirCause(t *testing.T) {
	gz, zst := gzipped("text"), zstdOf("text")
	root := write(t, map[string]string{
		"d/a.ll": "", "cut.ll.gz": gz[:len(gz)-3], "cut.ll.zst": zst[:len(zst)-3], "text.ll.gz": "this is plain text", "empty.ll.zst": "",
	})
	check(t, syscall.Mkfifo(root+"/fifo.ll", 0o600))
	for link, to := range map[string]string{"d/up": "..", "alias": "d", "link.ll": "d/a.ll", "gone.ll": "x", "gone": "x", "self.ll": "self.ll"} {
		check(t, os.Symlink(to, root+"/"+link))
	}
	wantOutcomes(t, open(t, root), map[string]string{
		"d/a.ll": "", "alias/a.ll": "", "link.ll": "", "fifo.ll": "not a regular file",
		"gone.ll": "no such file", "gone": "no such file", "self.ll": "too many levels",
		"cut.ll.gz": "valid .gz", "text.ll.gz": "valid .gz", "cut.ll.zst": "valid .zst", "empty.ll.zst": "valid .zst",
	})
	wantOutcomes(t, open(t, root, "d/*"), map[string]string{"d/a.ll": ""})
	wantOutcomes(t, open(t, root, "link.ll"), map[string]string{"link.ll": "", "gone": "no such file"})
	wantOutcomes(t, open(t, root, "gone.ll/*.mir"), map[string]string{"gone.ll": "no such file"})
}

func TestArchiveCutAtAnyByteCannotBeRead(t *testing.T) {
	text := strings.Repeat("define void @f()\n", 20)
	files, want := map[string]string{}, map[string]string{}
	for extension, archive := range map[string]string{".gz": gzipped(text), ".zst": zstdOf(text)} {
		for n := range len(archive) {
			name := fmt.Sprint(n, ".ll", extension)
			files[name], want[name] = archive[:n], "not a valid "+extension
		}
	}
	wantOutcomes(t, open(t, write(t, files)), want)
}

func TestFilesThatVanishAfterListingCannotBeRead(t *testing.T) {
	root := write(t, map[string]string{"a.ll": "", "b.ll": "", "d/c.ll": ""})
	c := open(t, root)
	check(t, os.Remove(root+"/b.ll"))
	check(t, os.RemoveAll(root+"/d"))
	wantOutcomes(t, c, map[string]string{"a.ll": "", "b.ll": "no such file", "d/c.ll": "no such file"})
}

func TestUnreadableEntriesAreListed(t *testing.T) {
	if os.Geteuid() == 0 {
		rerunWithoutRoot(t)
		return
	}
	root := write(t, map[string]string{"a.ll": "", "closed.ll": "", "closed/b.ll": ""})
	check(t, os.Chmod(root+"/closed.ll", 0))
	check(t, os.Chmod(root+"/closed", 0))
	defer os.Chmod(root+"/closed", 0o700)
	wantOutcomes(t, open(t, root), map[string]string{"a.ll": "", "closed.ll": "permission denied", "closed": "cannot list the folder"})

	// A folder may be named like an input, and one that can be listed may still not be entered.
	root = write(t, map[string]string{"a.mir": "", "v1.ll/b.mir": "", "listed/c.mir": "", "listed/d/e.mir": ""})
	for folder, mode := range map[string]os.FileMode{"/v1.ll": 0, "/listed": 0o400} {
		check(t, os.Chmod(root+folder, mode))
		defer os.Chmod(root+folder, 0o700)
	}
	wantOutcomes(t, open(t, root, "*.mir"), map[string]string{
		"a.mir": "", "v1.ll": "cannot list the folder", "listed/c.mir": "permission denied", "listed/d": "cannot list the folder",
	})
}

func rerunWithoutRoot(t *testing.T) {
	const nobody = 65534
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
