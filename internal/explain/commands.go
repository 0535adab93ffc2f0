package explain

import (
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

// Command returns the line that gives one function of two runs to a command of bench.
func Command(verb string, base, head int64, row record.Row) string {
	name := row.Name
	if reports.Printable(name) != name { // a report would not show it as it is
		name = reports.ShortenFunction(name, reports.RoomyName)
	}
	return fmt.Sprintf("bench %s id:%d id:%d ", verb, base, head) + process.Quote(row.File+":"+name, "--target", row.Target)
}

// ReduceCommand is empty unless there is a loss that can be reduced.
func ReduceCommand(c experiment.Case) string {
	if c.Obstacle() != nil || !c.HasLoss() {
		return ""
	}
	return Command("reduce", c.BaseRun.ID, c.HeadRun.ID, c.Base) + " -o reduced"
}

// findPassCommand is empty unless there is a pass to look for.
func findPassCommand(c experiment.Case) string {
	_, changed := experiment.MainChange(c.Base.Target, c.Base.Values, c.Head.Values)
	if c.Obstacle() != nil || c.Head.Status != engine.OK || !changed {
		return ""
	}
	return Command("explain", c.BaseRun.ID, c.HeadRun.ID, c.Base)
}
