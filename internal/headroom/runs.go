package headroom

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

var (
	maxEffort   = regexp.MustCompile(`(?i)\s--?effort[= ]+['"]?max\b`)
	machineFlag = regexp.MustCompile(`-(mattr|mtriple)[= ]+['"]?([-+\w,.]+)`)
	// schedulerFlag changes nothing that comes before the scheduler.
	schedulerFlag = regexp.MustCompile(`^--?(enable-misched|misched|amdgpu-sched|amdgpu-use-amdgpu-trackers)`)
)

func isMIR(path string) bool { return inputfile.Format(path) == engine.MIR }

func isSearch(run record.Run) bool {
	return run.Engine.RoundTrip && maxEffort.MatchString(run.Engine.Command)
}

// machineFlags are those of a run's flags that change the machine, such as its wave size.
func machineFlags(run record.Run) (flags []string) {
	for _, match := range machineFlag.FindAllStringSubmatch(run.Engine.Command, -1) {
		flags = append(flags, "-"+match[1]+"="+match[2])
	}
	return flags
}

// countsFor reports whether the results of other count as known for run. Imported ones do not,
// since nobody could reproduce them.
func countsFor(other, run record.Run) bool {
	reproducible := other.State == record.Finished && other.Engine.Command != ""
	visible := other.PR == 0 || other.ID == run.ID
	sameWork := other.Depth == run.Depth && other.Retarget == run.Retarget && slices.Equal(machineFlags(other), machineFlags(run))
	return reproducible && visible && sameWork
}

// llvmOf is a version such as "LLVM 22.1.8".
func llvmOf(e engine.Identity) string { return strings.TrimPrefix(e.Version, "native with ") }

// sameLLVM goes by the version, so it cannot tell two builds of one version apart.
func sameLLVM(a, b record.Run) bool { return llvmOf(a.Engine) == llvmOf(b.Engine) }

// otherFlags are those of a run's llc that concern neither the machine nor the scheduler, such as -O1.
func otherFlags(run record.Run) []string {
	words, _ := shellquote.Split(run.Engine.Command)
	if run.Engine.RoundTrip {
		var llc string
		for i, word := range words {
			if name, value, joined := strings.Cut(word, "="); strings.TrimLeft(name, "-") == "llc" && i > 0 {
				llc = value
				if !joined && i+1 < len(words) {
					llc = words[i+1]
				}
			}
		}
		words, _ = shellquote.Split(llc)
	}
	flags := machineFlag.ReplaceAllString(strings.Join(words[min(1, len(words)):], " "), "")
	return slices.DeleteFunc(strings.Fields(flags), func(flag string) bool { return flag == "-" || schedulerFlag.MatchString(flag) })
}

func sameFlags(a, b record.Run) bool { return slices.Equal(otherFlags(a), otherFlags(b)) }

func sameLowering(a, b record.Run) bool { return sameLLVM(a, b) && sameFlags(a, b) }
