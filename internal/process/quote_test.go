package process

import (
	"os/exec"
	"strings"
	"testing"
)

func TestShellReadsWordsBack(t *testing.T) {
	words := []string{"plain", "", "#1.ll:f", "a#b", "# two words", "~", "it's", `"$HOME"`, "`x`", "a\nb", "*", `back\slash`, "a;b", "!"}
	out, err := exec.Command("sh", "-c", `printf '%s|' `+Quote(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
