package corpus_test

import (
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/corpus"
)

func TestWrittenInputsReadBack(t *testing.T) {
	const content = "define void @f() { ret void }\n"
	dir := t.TempDir()
	for _, name := range []string{"a.ll", "b/c.ll.gz", "b/d/e.LL.ZST"} {
		if err := corpus.WriteInput(dir, name, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if in, err := corpus.ReadFile(filepath.Join(dir, name)); err != nil || string(in.Content) != content {
			t.Errorf("%s reads back as %q, %v", name, in.Content, err)
		}
	}
	if corpus.WriteInput(filepath.Join(dir, "b"), "../outside.ll", nil) == nil {
		t.Error("wrote outside the folder")
	}
}
