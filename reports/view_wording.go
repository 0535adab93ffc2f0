package reports

import (
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

// These let a page that has its own layout word things as the reports do.

// RoomyName is the width of a name in an explanation or a command.
const RoomyName = explainedTextWidth

// ShortenFunction demangles a symbol and makes it printable, within a width.
func ShortenFunction(symbol string, width int) string { return text.Function(symbol, width) }

// ShortenPath makes a path printable, within a width.
func ShortenPath(path string, width int) string { return text.Path(path, width) }

// RevisionLabel names a run as a place in its series.
func RevisionLabel(r record.Run) string { return revisionLabel(&r) }

// RegressionWording says what was lost, where the value is now if it has moved since, and what became of it.
type RegressionWording struct{ Change, Now, Life string }

// WordRegression words one regression.
func WordRegression(r series.Regression) RegressionWording {
	change, now := describeLoss(r)
	return RegressionWording{change, now, describeLife(r)}
}

// TrendWording is what goes with a trend's chart.
type TrendWording struct {
	Notes  []string
	Number func(float64) string // with enough decimals to show the smallest step
}

// WordTrend words the trend. Its notes leave out that it is stale.
func WordTrend(found series.Trend) TrendWording {
	found.Stale = false
	t := trend{&found}
	return TrendWording{t.notes(), t.numberFormat()}
}

// Stylesheet returns the CSS that all of bench's HTML shares.
func Stylesheet() string { return document.CSS }

// MatchPrintedName is [verdict.MatchFunction], but also takes a name as reports print it: demangled or shortened.
func MatchPrintedName(pattern, file, symbol string) bool {
	matches := func(name string) bool { return verdict.MatchFunction(pattern, file, name) }
	return matches(symbol) || slices.ContainsFunc(text.Spellings(symbol, pattern), matches)
}
