package check

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// line is an instruction or a label in a listing.
type line struct {
	text      string // without debug information
	canonical string // the same, with values numbered in the order in which they appear
}

var (
	frameLine = regexp.MustCompile(`^(Frame Objects:|fi#|(save/restore|save|restore) points)`)
	irDebug   = regexp.MustCompile(`,? !(dbg|DIAssignID|llvm\.loop) !\d+`)
	mirDebug  = regexp.MustCompile(`,? debug-(instr-number \d+|location (!\d+|(distinct )?!DILocation\(.*?\)+|<0x\w+>))`)
)

// listing reduces MIR or IR, as printed or as dumped, to what can bear on the code.
func listing(text string) (lines []line) {
	numbers := map[string]int{}
	for text := range strings.Lines(text) {
		if slot, rest, found := strings.Cut(text, "B\t"); found && strings.Trim(slot, "0123456789") == "" {
			text = rest
		}
		if strings.Contains(text, "debug-") {
			text = mirDebug.ReplaceAllString(text, "")
		} else if strings.Contains(text, " !") {
			text = irDebug.ReplaceAllString(text, "")
		}
		text, _, _ = strings.Cut(text, ";")
		text = strings.TrimSpace(strings.ReplaceAll(text, "killed ", ""))
		if strings.HasPrefix(text, "BUNDLE ") {
			text = "BUNDLE {" // its operands only repeat those of its content
		}
		if text != "" && text[0] != '#' && !frameLine.MatchString(text) && !strings.HasPrefix(text, "DBG_") && !strings.Contains(text, "@llvm.dbg.") {
			lines = append(lines, line{text, canonical(text, numbers)})
		}
	}
	return lines
}

// canonical renumbers values, and drops the numbers of metadata and attribute groups.
func canonical(text string, numbers map[string]int) string {
	if strings.HasSuffix(text, ":") && !strings.HasPrefix(text, "bb.") {
		text = "%" + text // a label in IR
	}
	var out []byte
	for {
		at := strings.IndexAny(text, "%!#")
		if at < 0 {
			return string(append(out, text...))
		}
		sigil := text[at]
		out, text = append(out, text[:at+1]...), text[at+1:]
		digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
		end := digits
		if sigil == '%' && digits == 0 {
			end = strings.IndexAny(text+" ", " ,:()]")
		}
		if name := text[:end]; sigil == '%' && !strings.HasPrefix(name, "bb.") && !strings.HasPrefix(name, "subreg.") {
			if numbers[name] == 0 {
				numbers[name] = len(numbers) + 1
			}
			out = strconv.AppendInt(out, int64(numbers[name]), 10)
		} else if sigil == '%' {
			out = append(out, name...)
		}
		text = text[end:]
	}
}

// firstDifference returns the first lines that differ, or nothing.
func firstDifference(a, b string) (inA, inB string, differ bool) {
	if a == b {
		return "", "", false
	}
	end := line{"the end of the function", ""}
	left, right := append(listing(a), end), append(listing(b), end)
	for i := range min(len(left), len(right)) {
		if left[i].canonical != right[i].canonical {
			inA, inB = contrast(left[i].text, right[i].text)
			return inA, inB, true
		}
	}
	return "", "", false
}

// difference says how a function differs between two outputs of one stage, or returns "".
func difference(a, b *compiled, function string) string {
	if a.Assembly == nil {
		if inA, inB, differ := firstDifference(stage.Body(a.byName[function]), stage.Body(b.byName[function])); differ {
			return inA + " against " + inB
		}
		return ""
	}
	left, right := a.Assembly[function], b.Assembly[function]
	if left.Hash == right.Hash {
		return ""
	}
	var figures []string
	for _, m := range []engine.Metric{engine.ReportedOccupancy, engine.VGPRs, engine.AGPRs, engine.SGPRs, engine.ScratchBytes, engine.CodeBytes} {
		x, knowsX := left.Values.Get(m)
		if y, knowsY := right.Values.Get(m); knowsX && knowsY && x != y {
			figures = append(figures, fmt.Sprintf("%v %d against %d", m, x, y))
		}
	}
	if len(figures) == 0 {
		return "other instructions, with the same size and registers"
	}
	return strings.Join(figures, ", ")
}

// show quotes an instruction without what would distract from it.
func show(in *mir.Instr) string {
	short := *in
	short.Memory, short.Flags = "", ""
	short.Operands = slices.DeleteFunc(slices.Clone(in.Operands), func(op mir.Operand) bool {
		return op.Kind == mir.Annotation || op.Is(mir.Implicit) && op.Kind == mir.Physical
	})
	short.Results = min(short.Results, int32(len(short.Operands)))
	return quote(short.String())
}

var distractions = regexp.MustCompile(`\b(renamable|nnan|ninf|nsz|arcp|afn|contract|reassoc|nofpexcept) |, implicit \$(exec|mode)\b| :: .*`)

// contrast quotes two lines so that their difference shows.
func contrast(a, b string) (string, string) {
	if x, y := distractions.ReplaceAllString(a, ""), distractions.ReplaceAllString(b, ""); x != y {
		a, b = x, y
	}
	const lead = 30
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > 2*lead {
		opening := strings.ToValidUTF8(a[:lead], "") + "..."
		a, b = opening+strings.ToValidUTF8(a[same-lead/2:], ""), opening+strings.ToValidUTF8(b[same-lead/2:], "")
	}
	return quote(a), quote(b)
}

func quote(text string) string {
	const most = 100
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return "'" + text + "'"
}

// identity is the same for an instruction wherever a pass has put it.
func identity(in *mir.Instr, withResults bool) string {
	var text strings.Builder
	text.WriteString(in.Opcode)
	for i := range in.Operands {
		switch op := &in.Operands[i]; {
		case op.Kind == mir.Annotation, !withResults && i < int(in.Results):
		case op.Kind == mir.Virtual:
			text.WriteString(" " + op.Name() + "." + op.SubReg())
		default:
			text.WriteString(" " + op.Text)
		}
	}
	return text.String()
}
