package reduce

// The CHECK lines are taken from what the base prints, and are held against what the head prints.
// Where llc prints a figure that shows the loss, that is checked:
//
//	; CHECK-LABEL: -- Begin function sgemm{{$}}
//	; CHECK: ; NumVgprs:
//	; CHECK-SAME: {{^ 24$}}
//
// The last two are apart, or else FileCheck could find the figure in a later function. For any
// other loss the base's whole code is checked, as LLVM's update_llc_test_checks.py would have it.
// Either way the check is exact, so a fix that beats the base has to update it.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/process"
)

// printedFigure says where llc prints a metric.
type printedFigure struct {
	key    string
	remark bool // it is on standard error, and not in the assembly
}

var printedFigures = map[engine.Metric]printedFigure{
	engine.ReportedOccupancy: {key: "; Occupancy:"},
	engine.VGPRs:             {key: "; NumVgprs:"},
	engine.AGPRs:             {key: "; NumAgprs:"},
	engine.SGPRs:             {key: "NumSgprs:"}, // newer versions have TotalNumSgprs
	engine.ScratchBytes:      {key: "; ScratchSize:"},
	engine.LDSBytes:          {key: "; LDSByteSize:"},
	engine.CodeBytes:         {key: "; codeLenInByte ="},
	engine.VGPRSpills:        {key: "VGPRs Spill:", remark: true},
	engine.SGPRSpills:        {key: "SGPRs Spill:", remark: true},
}

// checks is lines for FileCheck that the base's output meets, and the head's does not.
type checks struct {
	lines        []string
	about        string
	readsRemarks bool
}

func checksFor(function string, lost loss, depth engine.Depth, base, head process.Outcome) (checks, error) {
	label := "-- Begin function " + function
	if depth == engine.Sched {
		label = "name: " + function
	}
	if _, found := after(base.Stdout, label); !found {
		return checks{}, errors.New("llc prints the function's name in a way that a CHECK line cannot match")
	}
	if !head.Succeeded() {
		if lost.failure == nil {
			message, _, _ := strings.Cut(head.Stderr, "\n")
			return checks{}, fmt.Errorf("without bench, the head does not compile it: %s", message)
		}
		return checks{lines: []string{labelCheck(label)}, about: "that the function compiles"}, nil
	}
	for _, m := range lost.metrics {
		c, found := figureChecks(m, function, label, base, head)
		if found && depth == engine.Full {
			return c, nil
		}
	}
	baseCode, headCode := codeAfter(base.Stdout, label, depth), codeAfter(head.Stdout, label, depth)
	if len(baseCode) == 0 || slices.Equal(baseCode, headCode) {
		return checks{}, errors.New("without bench, both engines print the same code for the function")
	}
	c := checks{lines: []string{labelCheck(label)}, about: "the base's code line by line, since llc prints no figure that shows the loss"}
	c.lines = append(c.lines, "CHECK: "+literal(strings.TrimSpace(baseCode[0])))
	for _, line := range baseCode[1:] {
		c.lines = append(c.lines, nextLineCheck(line))
	}
	return c, nil
}

// figureChecks reports false unless both engines print the metric as a number, and the head's is the worse.
func figureChecks(m engine.Metric, function, label string, base, head process.Outcome) (checks, bool) {
	printed, known := printedFigures[m]
	if !known {
		return checks{}, false
	}
	baseText, headText := base.Stdout, head.Stdout
	if printed.remark {
		label, baseText, headText = "Function Name: "+function, base.Stderr, head.Stderr
	}
	from, inBase := figureAfter(baseText, label, printed.key)
	to, inHead := figureAfter(headText, label, printed.key)
	return checks{
		lines:        []string{labelCheck(label), "CHECK: " + printed.key, fmt.Sprintf("CHECK-SAME: {{^ %d$}}", from)},
		about:        fmt.Sprintf("%s, which llc prints as %d in the base and %d in the head", m, from, to),
		readsRemarks: printed.remark,
	}, inBase && inHead && experiment.Change{Metric: m, Base: from, Head: to}.IsLoss()
}

var blanks = regexp.MustCompile(`[ \t]+`)

// after returns the output after the line that ends with label. As for FileCheck, any run of blanks is one space.
func after(output, label string) (string, bool) {
	_, rest, found := strings.Cut(blanks.ReplaceAllString(output, " "), label+"\n")
	return rest, found
}

func figureAfter(output, label, key string) (int64, bool) {
	rest, _ := after(output, label)
	_, rest, _ = strings.Cut(rest, key+" ")
	figure, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseInt(figure, 10, 64)
	return value, err == nil
}

var (
	codeStart = regexp.MustCompile(`^([^ ].*:( ;.*)?|body: \|)$`) // the function's label, or the key of its body in MIR
	codeEnd   = regexp.MustCompile(`^( \.section.*|\.Lfunc_end\d+:|\.\.\.)$`)
)

// codeAfter returns all lines of a function's code, with those that open and close it. So checks
// that follow each other leave no place for a further instruction.
func codeAfter(output, label string, depth engine.Depth) []string {
	rest, _ := after(output, label)
	if depth == engine.Sched {
		rest = rest[max(0, strings.Index(rest, "\nbody: |\n")):]
	}
	lines := strings.Split(rest, "\n")
	start := slices.IndexFunc(lines, codeStart.MatchString)
	if start < 0 {
		return nil
	}
	length := slices.IndexFunc(lines[start:], codeEnd.MatchString)
	return lines[start : start+length+1]
}

func nextLineCheck(line string) string {
	switch line {
	case "":
		return "CHECK-EMPTY:"
	case " ":
		return "CHECK-NEXT: {{^ $}}"
	}
	return "CHECK-NEXT: " + literal(strings.TrimSpace(line)) + "{{ *$}}"
}

func labelCheck(label string) string { return "CHECK-LABEL: " + literal(label) + "{{$}}" }

// literal escapes what opens a pattern or a variable in FileCheck.
// A single brace counts, since one of our patterns may follow it.
var literal = strings.NewReplacer("{", `{{[{]}}`, "[[", `{{\[\[}}`).Replace
