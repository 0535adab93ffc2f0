package explain

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/record"
)

func TestInOneCorpus(t *testing.T) {
	find := func(runs Runs) ([]Pair, error) {
		switch runs.Head.Corpus {
		case "lacks":
			return nil, errors.New("not here")
		case "twice":
			return nil, &Ambiguous{"f", []string{"a.ll:f", "b.ll:f"}}
		}
		return []Pair{{}}, nil
	}
	for names, want := range map[string]string{
		"lacks has":   "has <nil>",
		"lacks lacks": "corpus lacks: not here",
		"has twice":   "fits 2 functions",
		"has also":    "several corpora have",
	} {
		var corpora []Runs
		for name := range strings.FieldsSeq(names) {
			corpora = append(corpora, Runs{Head: record.Run{Corpus: name}})
		}
		m, err := InOneCorpus(corpora, nil, "f", find)
		if got := fmt.Sprintln(m.Head.Corpus, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
