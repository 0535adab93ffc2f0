// Package debuginfo adds and removes debug information, and changes nothing else.
package debuginfo

import (
	"regexp"
	"strings"
)

var (
	version    = regexp.MustCompile(`(!"Debug Info Version",\s*i32\s+)(\d+)`)
	record     = regexp.MustCompile(`^\s*(#dbg_\w+\(|(\w+ )?call (addrspace\(\d+\) )?void @llvm\.dbg\.|!llvm\.(dbg\.cu|debugify|mir\.debugify) =)`)
	attachment = regexp.MustCompile(`,?\s*!(dbg|DIAssignID) !\d+`)
)

// InIR reports whether LLVM will read debug information from a module.
func InIR(module string) bool {
	m := version.FindStringSubmatch(module)
	return m != nil && m[2] == "3"
}

// Enable undoes what [StripIR] does to the version, for a module that has been given
// debug information anew.
func Enable(module string) string { return version.ReplaceAllString(module, "${1}3") }

// DescribesValues reports whether the body of an IR function says where a variable is.
func DescribesValues(body string) bool {
	return strings.Contains(body, "#dbg_") || strings.Contains(body, "@llvm.dbg.")
}

// StripIR does what opt -strip-debug does. It removes what stands in the code, and sets
// the version of the debug information to 0, on which LLVM drops the rest as it reads.
func StripIR(module string) string {
	var out strings.Builder
	for line := range strings.Lines(module) {
		switch {
		case strings.Contains(line, "Debug Info Version"):
			line = version.ReplaceAllString(line, "${1}0")
		case !strings.Contains(line, "dbg") && !strings.Contains(line, "debugify"), strings.Contains(line, ` c"`):
		case record.MatchString(line) && strings.Count(line, "(") == strings.Count(line, ")"):
			continue
		default:
			line = attachment.ReplaceAllString(line, "")
		}
		out.WriteString(line)
	}
	return withoutUnusedMetadata(out.String())
}

var (
	nodeDefinition  = regexp.MustCompile(`^\s*(!\d+) = `)
	stringOrComment = regexp.MustCompile(`"[^"]*"|;.*`)
	nodeReference   = regexp.MustCompile(`!\d+`)
)

// withoutUnusedMetadata drops the numbered nodes that nothing refers to any more. Otherwise an
// engine that fails on reading them would fail on the stripped module too.
func withoutUnusedMetadata(module string) string {
	definitions := map[string]string{}
	var worklist []string
	for line := range strings.Lines(module) {
		if node := wholeNode(line); node != "" {
			definitions[node] = line
		} else {
			worklist = append(worklist, nodeReference.FindAllString(line, -1)...)
		}
	}
	used := map[string]bool{}
	for ; len(worklist) > 0; worklist = worklist[1:] {
		if node := worklist[0]; !used[node] {
			used[node] = true
			worklist = append(worklist, nodeReference.FindAllString(definitions[node], -1)...)
		}
	}
	var out strings.Builder
	for line := range strings.Lines(module) {
		if node := wholeNode(line); node == "" || used[node] {
			out.WriteString(line)
		}
	}
	return out.String()
}

// wholeNode returns the name of the node that a line defines, unless it goes on in the next.
func wholeNode(line string) string {
	m := nodeDefinition.FindStringSubmatch(line)
	if m == nil {
		return ""
	}
	code := stringOrComment.ReplaceAllString(line, "")
	opened := strings.Count(code, "(") + strings.Count(code, "{")
	closed := strings.Count(code, ")") + strings.Count(code, "}")
	if opened == 0 || opened != closed {
		return ""
	}
	return m[1]
}
