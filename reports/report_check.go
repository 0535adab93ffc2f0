package reports

import (
	"fmt"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// DescribeUnchecked has a sentence for each rule that could not be applied everywhere.
func DescribeUnchecked(result record.CheckResult) (sentences []string) {
	for _, tally := range result.Rules {
		if tally.Unchecked > 0 {
			sentences = append(sentences, fmt.Sprintf("%s could not be applied to %s", tally.Rule, text.Count(tally.Unchecked, "function")))
		}
	}
	return sentences
}
