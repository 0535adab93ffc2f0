package reports

import (
	"slices"
	"testing"
)

func TestExcerptOfAnySizeShowsTheTellingLine(t *testing.T) {
	for at := 1; at < 40; at++ {
		d := CodeDiff{Lines: slices.Repeat([]DiffLine{{Mark: '@'}, {Mark: ' '}, {Mark: '-'}, {Mark: '-'}, {Mark: ' '}}, 8)}
		d.Lines[at] = DiffLine{Mark: '+', Text: "here", Telling: true}
		for most := 1; most < 20; most++ {
			if lines := d.excerptTexts(most); len(lines) > most || !slices.Contains(lines, "+here") {
				t.Errorf("line %d in at most %d: %q", at, most, lines)
			}
		}
	}
}
