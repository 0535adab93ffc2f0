package reports

import "github.com/occubench/occubench/engine"

// covers reports whether an acceptance of one function's metric still excuses its change
// from base to head, where base is the value in baseRun.
func covers(a engine.Acceptance, m engine.Metric, baseRun engine.Run, base, head int64) bool {
	direction := int64(m.Info().Direction)
	// A base that is newer than the accepted run, and better, has recovered. To fall again is a new loss.
	laterBase := baseRun.Date.After(a.HeadDate) || baseRun.Date.Equal(a.HeadDate) && baseRun.ID > a.HeadRun
	recovered := a.PR == 0 && baseRun.ID != a.BaseRun && laterBase && (base-a.Head)*direction > 0
	return !recovered && (head-a.Head)*direction >= 0
}
