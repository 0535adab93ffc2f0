package exchange

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

const (
	lntVersion     = "2"
	lntSuite       = "occubench"
	lntLongestName = 256
)

var (
	lntMetrics = exportedMetrics(allMetrics)
	// lntOrderPattern is what sorts rightly by its groups of digits, as LNT sorts runs.
	lntOrderPattern = regexp.MustCompile(`^r?\d{1,18}([.-]\d{1,18}){0,9}$`)
)

type lntReport struct {
	FormatVersion string     `json:"format_version"`
	Machine       lntMachine `json:"machine"`
	Run           lntRun     `json:"run"`
	Tests         []lntTest  `json:"tests"`
}

// lntMachine holds only what stays the same along a series, since LNT rejects a machine that changes.
type lntMachine struct {
	Name  string       `json:"name"`
	Depth engine.Depth `json:"depth"`
}

type lntRun struct {
	StartTime string `json:"start_time"`
	EndTime   string `json:"end_time"`
	Order     string `json:"llvm_project_revision"`
	Engine    string `json:"engine,omitempty"`
	Revision  string `json:"engine_revision,omitempty"`
}

type lntTest struct{ row *record.Row }

// MarshalJSON writes a key for each metric that is known.
func (t lntTest) MarshalJSON() ([]byte, error) {
	name, err := json.Marshal(lntText(t.row.Target + "/" + exportedName(t.row)))
	object := append([]byte(`{"name":`), name...)
	for _, m := range lntMetrics {
		if value, known := t.row.Values.Get(m); known {
			object = fmt.Appendf(object, ",%q:%d", m, value)
		}
	}
	return append(object, '}'), err
}

func writeLNT(w io.Writer, run record.RunResults, opts Options) ([]string, error) {
	order, err := lntOrder(run.Run, opts.Order)
	if err != nil {
		return nil, err
	}
	rows, omissions, err := measuredRows(run, lntMetrics)
	if err != nil {
		return nil, err
	}
	date := run.Date.UTC().Format("2006-01-02T15:04:05")
	report := lntReport{
		FormatVersion: lntVersion,
		Machine:       lntMachine{lntText(cmp.Or(opts.Machine, lntMachineName(run.Run))), run.Depth},
		Run:           lntRun{date, date, order, lntText(run.Engine.Command), lntText(cmp.Or(run.Source.Commit, run.Revision))},
	}
	for _, row := range rows {
		report.Tests = append(report.Tests, lntTest{row})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return omissions, encoder.Encode(report)
}

func lntOrder(run record.Run, given string) (string, error) {
	switch {
	case lntOrderPattern.MatchString(given):
		return given, nil
	case given != "":
		return "", fmt.Errorf("--order %q is not a number, such as 561234 or 22.1.0, and LNT sorts runs by it", given)
	case run.Source.Count > 0:
		return strconv.Itoa(run.Source.Count), nil
	case lntOrderPattern.MatchString(run.Revision) && !abbreviatesCommit(run):
		return run.Revision, nil
	}
	return "", fmt.Errorf("LNT sorts runs by a number, and %s has no commit count or numeric revision; "+
		"give --order N, such as the output of 'git rev-list --count REVISION'", run.Label())
}

// abbreviatesCommit spots a short hash that happens to be all digits.
func abbreviatesCommit(run record.Run) bool {
	const shortestHash = 4
	return len(run.Revision) >= shortestHash && strings.HasPrefix(run.Source.Commit, run.Revision)
}

// lntMachineName gives each history a machine of its own, and keeps out of it what is not part of it.
func lntMachineName(run record.Run) string {
	name := fmt.Sprintf("%s.%s.%s", cmp.Or(run.Series, lntSuite), run.Corpus, run.Depth)
	if run.PR != 0 {
		name += fmt.Sprintf(".pr%d", run.PR)
	}
	if run.Source.Dirty {
		name += ".dirty"
	}
	return percentEncoded(name, "%/")
}

// lntText ends a text that is too long with a hash of the whole. No encoded name holds "%~" otherwise.
func lntText(s string) string {
	if len(s) <= lntLongestName {
		return s
	}
	sum := sha256.Sum256([]byte(s))
	suffix := fmt.Sprintf("%%~%x", sum[:8])
	return strings.ToValidUTF8(s[:lntLongestName-len(suffix)], "") + suffix
}

// writeLNTSchema writes the test suite that an LNT server needs before it takes [LNT] reports.
func writeLNTSchema(w io.Writer) error {
	type metric struct {
		Name           string `yaml:"name"`
		Type           string `yaml:"type"`
		BiggerIsBetter bool   `yaml:"bigger_is_better"`
	}
	type field struct {
		Name  string `yaml:"name"`
		Order bool   `yaml:"order,omitempty"`
	}
	schema := struct {
		FormatVersion string   `yaml:"format_version"`
		Name          string   `yaml:"name"`
		Metrics       []metric `yaml:"metrics"`
		RunFields     []field  `yaml:"run_fields"`
		MachineFields []field  `yaml:"machine_fields"`
	}{
		FormatVersion: lntVersion,
		Name:          lntSuite,
		RunFields:     []field{{Name: "llvm_project_revision", Order: true}, {Name: "engine"}, {Name: "engine_revision"}},
		MachineFields: []field{{Name: "depth"}},
	}
	for _, m := range lntMetrics {
		schema.Metrics = append(schema.Metrics, metric{m.String(), "Real", m.Info().Direction == engine.HigherIsBetter})
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return cmp.Or(encoder.Encode(schema), encoder.Close())
}
