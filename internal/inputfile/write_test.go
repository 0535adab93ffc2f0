package inputfile_test

import (
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/inputfile"
)

func TestWrittenInputsReadBack(t *testing.T) {
	const content = "define void @f() { ret void }\n"
	dir := t.TempDir()
	for _, name := range []string{"a.ll", "b/c.ll.gz", "b/d/e.LL.ZST"} {
		if err := inputfile.Write(dir, name, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if in, err := corpus.ReadFile(filepath.Join(dir, name)); err != nil || string(in.Content) != content {
			t.Errorf("%s reads back as %q, %v", name, in.Content, err)
		}
	}
	if inputfile.Write(filepath.Join(dir, "b"), "../outside.ll", nil) == nil {
		t.Error("wrote outside the folder")
	}
}
