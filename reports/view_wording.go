package reports

import (
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports/internal/document"
	"github.com/occubench/occubench/reports/internal/text"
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

// Wording words the trend. Its notes leave out that it is stale.
func (t Trend) Wording() TrendWording {
	t.Stale = false
	return TrendWording{t.notes(), t.numberFormat()}
}

// Stylesheet returns the CSS that all of bench's HTML shares.
func Stylesheet() string { return document.CSS }
