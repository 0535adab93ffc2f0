package native

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// dumpOnly matches the operands that llc writes in its dumps but not in MIR: the
// descriptions in inline assembly, and the masks of calls.
var dumpOnly = regexp.MustCompile(`\$\d+:\[[^\]]*\]|<regmask[^>]*>`)

var fileMetrics = [...]engine.Metric{live.SGPRs: engine.SGPRs, live.VGPRs: engine.VGPRs, live.AGPRs: engine.AGPRs}

// Profile follows the register pressure through the scheduled code of a listing, which
// may be any engine's.
func Profile(listing engine.Listing) (engine.Profile, error) {
	lines := strings.Split(listing.Scheduled, "\n")
	const head = "name: f\nbody: |\n"
	var text strings.Builder
	text.WriteString(head)
	for _, line := range lines {
		if strings.Contains(line, ":[") || strings.Contains(line, "<regmask") {
			line = dumpOnly.ReplaceAllString(line, "0")
		}
		// Memory operands name IR values in ways that MIR does not, and take no register.
		if at := strings.LastIndex(line, " :: ("); at >= 0 && !strings.HasSuffix(line, "{") {
			line = line[:at]
		}
		text.WriteString(" " + line + "\n")
	}
	file, err := mir.Parse("", text.String())
	if syntax, ok := errors.AsType[*mir.Error](err); ok {
		return engine.Profile{}, fmt.Errorf("line %d: %s", syntax.Line-strings.Count(head, "\n"), syntax.Cause)
	}

	info := live.Analyse(program.Build(file.Functions[0]))
	var places []program.Place
	firstStep := make([]int, len(info.Func.Blocks))
	for i, block := range info.Func.Blocks {
		firstStep[i] = len(places)
		for index := range block.Nodes {
			places = append(places, program.Place{Block: block, Index: index})
		}
	}
	steps := make([]engine.Step, len(places))
	for place, at := range info.Walk(live.NewTracker(info.Func)) {
		steps[firstStep[place.Block.Index]+place.Index] = engine.Step{
			Block: place.Block.Number, Instruction: strings.TrimSpace(lines[int(place.Node().Line)-1-strings.Count(head, "\n")]),
			SGPRs: int(at[live.SGPRs]), VGPRs: int(at[live.VGPRs]), AGPRs: int(at[live.AGPRs]),
		}
	}
	return engine.Profile{Steps: steps, Live: func(step int) []engine.Held { return heldAt(info, places, step) }}, nil
}

func heldAt(info *live.Info, places []program.Place, step int) (held []engine.Held) {
	f := info.Func
	values := info.At(places[step])
	definitions := slices.Repeat([]int{-1}, len(f.Regs))
	for i, place := range places {
		for _, ref := range place.Node().Refs {
			if ref.Write && (i <= step || definitions[ref.Reg] < 0) && ref.Lanes&values.Lanes(ref.Reg) != 0 {
				definitions[ref.Reg] = i
			}
		}
	}
	for _, v := range values {
		if file := live.FileOf(f.Regs[v.Reg]); file != live.Files {
			value := engine.LiveValue{Register: f.Name(v.Reg), Class: f.ClassName(v.Reg), Registers: int(live.Width(v.Lanes))}
			held = append(held, engine.Held{LiveValue: value, File: fileMetrics[file], Definition: max(0, definitions[v.Reg])})
		}
	}
	return held
}
