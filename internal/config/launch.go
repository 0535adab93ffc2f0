package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/launch"
)

func readLaunch(p *problems, k key, table launchTable) launch.Rule {
	rule := launch.Rule{Corpus: table.Corpus, File: table.File, Launch: engine.Launch{Function: table.Function, StatesLDS: table.LDS != nil}}
	checkGlobs(p, k.with("file"), table.File)
	checkGlobs(p, k.with("function"), table.Function)
	set(p, k.with("workgroup"), table.Workgroup, &rule.Workgroup, parseWorkgroup)
	set(p, k.with("lds"), table.LDS, &rule.LDS, parseLDS)
	if table.File == "" && table.Function == "" {
		p.at(k, "say which kernels it launches, with function or file")
	}
	if table.Workgroup == nil && table.LDS == nil {
		p.at(k, "say how they are launched, with workgroup or lds")
	}
	return rule
}

func parseWorkgroup(text string) (int, error) {
	n, err := ParsePositive(text)
	if err != nil || n > 1024 {
		return 0, errors.New("give the work-items in a workgroup, from 1 to 1024")
	}
	return n, nil
}

func parseLDS(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return 0, errors.New("give the bytes of LDS that the launch asks for, such as 32768")
	}
	return int(n), nil
}

// LaunchesAt returns the launches for a file that is given by itself. If it lies in one of the
// corpora, rules see its path inside that one; otherwise they see the path as it is given.
func (f *File) LaunchesAt(path string) []engine.Launch {
	absolute, _ := filepath.Abs(path)
	for _, c := range f.Corpora {
		root, _ := filepath.Abs(c.Path)
		inside, err := filepath.Rel(root, absolute)
		if err == nil && inside != "." && filepath.IsLocal(inside) {
			return f.Launches.OfCorpus(c.Name).For(inside)
		}
	}
	return f.Launches.OfCorpus("").For(filepath.Clean(path))
}

// LaunchWarnings tells of each rule whose corpus is neither one of the file's nor one that is being measured.
// That is no error, since a folder on the command line has a name too, and the rule may be for another command.
func (f *File) LaunchWarnings(measured []string) (warnings []string) {
	known := slices.Concat(f.CorpusNames(), measured)
	slices.Sort(known)
	known = slices.Compact(known)
	for _, r := range f.Launches {
		if r.Corpus != "" && !slices.Contains(known, r.Corpus) {
			warnings = append(warnings, fmt.Sprintf("the %s is not used: its corpus %q is neither in [corpora] nor measured now%s", r, r.Corpus, advice(r.Corpus, known)))
		}
	}
	return warnings
}
