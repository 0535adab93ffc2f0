package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
)

func TestRankingCandidates(t *testing.T) {
	base := runOf(testrows.Parse("a=4 b=4 c=4 d:f=crashed")...)
	var heads [][]*verdict.Comparison
	var verdicts []verdict.Verdict
	for _, words := range []string{
		"a=10 b=3 c=3 d:f=crashed", // the most waves, and more losses than wins
		"a=5 b=5 c=4 d=2",
		"a=10", // it only seems to lose nothing
		"a=4 b=5 c=4 d:f=crashed",
		"a=4 b=4 c=5 d:f=crashed",
	} {
		c := mustCompare(t, base, runOf(testrows.Parse(words)...))
		heads, verdicts = append(heads, []*verdict.Comparison{c}), append(verdicts, c.Verdict)
	}
	tournament := verdict.Rank(heads)
	var got []string
	for _, c := range tournament.Candidates {
		got = append(got, fmt.Sprintf("%d. head %d +%d -%d best %d", c.Rank, c.Index, c.Wins, c.Losses, c.Best))
	}
	for _, best := range tournament.Best {
		got = append(got, fmt.Sprint(best.File(), best.Candidates))
	}
	const want = "1. head 1 +3 -0 best 2; 2. head 3 +1 -0 best 1; 2. head 4 +1 -0 best 1; 4. head 0 +1 -2 best 1; 5. head 2 +1 -0 best 1; a.ll[0 2]; b.ll[1 3]; c.ll[4]; d.ll[1]"
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, test := range []struct {
		verdicts []verdict.Verdict
		want     verdict.Verdict
	}{{verdicts, verdict.Mixed}, {verdicts[1:], verdict.None}, {verdicts[3:], verdict.Improved}} {
		if got := verdict.OfCandidates(test.verdicts); got != test.want {
			t.Errorf("%q together are %q, want %q", test.verdicts, got, test.want)
		}
	}
}
