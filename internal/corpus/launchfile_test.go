package corpus

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
)

const tritonJSON = `{"hash": "1f", "target": {"backend": "hip", "arch": "gfx942", "warp_size": 64}, "num_warps": 4, "shared": 16384, "name": "k"}`

func readBeside(t *testing.T, name, launchFile string) (engine.Input, error) {
	t.Helper()
	dir := t.TempDir()
	if err := WriteInput(dir, name, []byte("; IR\n")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "k.json"), []byte(launchFile), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(filepath.Join(dir, name))
}

func TestLaunchFiles(t *testing.T) {
	with := func(from, to string) string { return strings.Replace(tritonJSON, from, to, 1) }
	for _, c := range []struct {
		input, launchFile string
		launches          int
		cause             string
	}{
		{"k.llir", tritonJSON, 1, ""},
		{"k.llir.zst", "\ufeff" + tritonJSON + "\r\n", 1, ""},
		{"k.mir.gz", tritonJSON, 1, ""},
		{"other.llir", tritonJSON, 0, ""},
		{"k.ll", `{"name": "k", "flags": ["-O2"]}`, 0, ""},
		{"k.ll", `[{"num_warps": 4}]`, 0, ""},
		{"k.ll", "not JSON", 0, ""},
		{"k.ll", strings.Repeat(" ", maxLaunchFile) + "{}", 0, ""},
		{"k.llir", "", 0, "not valid JSON"},
		{"k.llir", "{}", 0, "lacks the kernel's name"},
		{"k.ll", tritonJSON[:90], 0, "not valid JSON"},
		{"k.ll", tritonJSON + strings.Repeat(" ", maxLaunchFile), 0, "larger than the limit"},
		{"k.ll", with(`"shared": 16384,`, ""), 0, "lacks shared"},
		{"k.ll", with("16384", "-1"), 0, "shared cannot be -1"},
		{"k.ll", with("16384", `"big"`), 0, "shared cannot be a JSON string"},
		{"k.ll", with(`"num_warps": 4`, `"num_warps": 17`), 0, "num_warps must be from 1 to 16"},
		{"k.ll", with(`: 64`, `: 48`), 0, "warp_size must be"},
	} {
		in, err := readBeside(t, c.input, c.launchFile)
		asExpected := err == nil && c.cause == "" || err != nil && c.cause != "" && strings.Contains(err.Error(), "k.json") && strings.Contains(err.Error(), c.cause)
		if !asExpected || len(in.Launches) != c.launches {
			t.Errorf("%s beside %.120q: %v, %v", c.input, c.launchFile, in.Launches, err)
		}
	}
}

func TestTheHashCoversWhatMattersOfALaunchFile(t *testing.T) {
	hashWith := func(from, to string) string {
		in, err := readBeside(t, "k.llir", strings.Replace(tritonJSON, from, to, 1))
		if err != nil {
			t.Fatal(err)
		}
		hash := launch.Hash(in)
		if again := launch.Hash(launch.Unpack(hash, launch.Pack(in))); again != hash {
			t.Errorf("%s is %s once it is stored", hash, again)
		}
		return hash
	}
	hash := hashWith("", "")
	if !regexp.MustCompile("^" + inputfile.Hash([]byte("; IR\n")) + "-[0-9a-f]{16}$").MatchString(hash) {
		t.Errorf("the hash is %s", hash)
	}
	if hashWith(`"1f"`, `"2e"`) != hash {
		t.Error("a key that does not matter changes the hash")
	}
	for _, change := range [][2]string{{"16384", "8192"}, {"gfx942", "gfx950"}, {": 4", ": 8"}, {`"k"`, `"j"`}} {
		if hashWith(change[0], change[1]) == hash {
			t.Errorf("%q does not change the hash", change)
		}
	}
}
