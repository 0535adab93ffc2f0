package explain

import (
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// markTelling marks the lines that show the change best, and says what they show: the
// registers that cost a wave, or else the spill code that came or went, or else the higher peak.
func markTelling(e *reports.Explanation, base, head []line) string {
	overLimit := func(s *reports.ExplainedSide) func(line) bool {
		limits := lost(s)
		return func(l line) bool { return len(limits) > 0 && l.exceeds(limits[0], s) }
	}
	counts := countSpills(base, head)
	growth := func(l line) int {
		count := counts[spillPlace{l.spill, l.loopDepth}]
		return count[1] - count[0]
	}
	var basePeak, headPeak string
	if len(e.Pressures) > 0 && e.Pressures[0].Base != nil && e.Pressures[0].Head != nil {
		if p := e.Pressures[0]; p.Base.Peak > p.Head.Peak {
			basePeak = p.Base.At.Text
		} else {
			headPeak = p.Head.At.Text
		}
	}
	for _, candidate := range []struct {
		what  string
		lines []line
		tells func(line) bool
	}{
		{"the head using its highest registers", head, overLimit(&e.Head)},
		{"the base using its highest registers", base, overLimit(&e.Base)},
		{"spill code that came", head, func(l line) bool { return growth(l) > 0 }},
		{"spill code that went", base, func(l line) bool { return growth(l) < 0 }},
		{"the head's peak", head, func(l line) bool { return strings.TrimSpace(l.text) == headPeak }},
		{"the base's peak", base, func(l line) bool { return strings.TrimSpace(l.text) == basePeak }},
	} {
		marked := false
		for i, l := range candidate.lines {
			if candidate.tells(l) {
				candidate.lines[i].telling = true
				marked = true
			}
		}
		if marked {
			return candidate.what
		}
	}
	return ""
}

// exceeds reports whether the line uses a register that would not exist within a limit.
func (l line) exceeds(limit targets.Limit, s *reports.ExplainedSide) bool {
	over := limit.Have - limit.Need
	beyond := func(file byte, m engine.Metric) bool {
		used, _ := s.Result.Values.Get(m)
		return l.needs[strings.IndexByte(registerFiles, file)] > max(0, int(used)-over)
	}
	switch limit.Resource {
	case targets.VGPRs:
		return beyond('v', engine.VGPRs)
	case targets.VectorRegisters:
		return beyond('a', engine.AGPRs) || beyond('v', engine.VGPRs)
	case targets.AGPRs:
		return beyond('a', engine.AGPRs)
	case targets.SGPRs:
		const extras = 6
		over += extras
		return beyond('s', engine.SGPRs)
	}
	return false
}
