package record_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
)

func TestFilter(t *testing.T) {
	run := testrows.Run(testrows.Waves("a/x.ll", "f", 1), testrows.Waves("a/b/y.mir", "f", 1), testrows.Waves("z.ll", "f", 1), testrows.On("gfx908", testrows.Waves("z.ll", "f", 1)))
	for _, test := range []struct {
		targets, globs []string
		want           string
	}{
		{nil, nil, "a/x.ll a/b/y.mir z.ll z.ll"},
		{[]string{"GFX908"}, nil, "z.ll"},
		{[]string{"gfx906"}, []string{"*.ll"}, "a/x.ll z.ll"},
		{nil, []string{"a/*"}, "a/x.ll"},
		{nil, []string{"./a/*"}, "a/x.ll"},
		{nil, []string{"./*.ll"}, "z.ll z.ll"},
		{nil, []string{"a/**", "y.mir"}, "a/x.ll a/b/y.mir"},
	} {
		kept, err := record.Filter(run, test.targets, test.globs)
		var got []string
		for _, row := range kept.Rows {
			got = append(got, row.File)
		}
		if err != nil || !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("Filter(%q, %q) = %q, %v; want %s", test.targets, test.globs, got, err, test.want)
		}
	}
}
