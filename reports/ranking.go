package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports/internal/document"
)

const bestTitle = "The best for each function that any improves"

// Ranking is several candidates against one base. They are numbered from 1, as they were given.
type Ranking struct {
	Base    string   // the engine
	Heads   []string // the engines
	Reports []Report // one for each head
	verdict.Tournament
}

// Verdict fails if any candidate does.
func (r Ranking) Verdict() verdict.Verdict {
	var verdicts []verdict.Verdict
	for _, report := range r.Reports {
		verdicts = append(verdicts, report.Verdict())
	}
	return verdict.OfCandidates(verdicts)
}

// Err says which candidates have no verdict, and why.
func (r Ranking) Err() (err error) {
	for i, report := range r.Reports {
		if why := report.Err(); why != nil {
			err = errors.Join(err, fmt.Errorf("head %d: %w", i+1, why))
		}
	}
	return err
}

// WriteRanking prints a ranking. CSV has a row for each candidate; JSON has their whole reports too.
func WriteRanking(w io.Writer, f Format, r Ranking, all bool) error {
	switch f {
	case JSON:
		return r.writeJSON(w)
	case CSV:
		return r.candidateTable(true).writeCSV(w)
	case HTML:
		return r.outline(rowLimit(mostHTMLRows, all)).WriteHTML(w)
	case Markdown:
		_, err := io.WriteString(w, r.outline(rowLimit(mostMarkdownRows, all)).Markdown())
		return err
	}
	p := comparisonPage{page: newPage(Table), all: all}
	p.line("%s (%s)", r.headline(), r.grounds())
	p.line("Base: %s", r.Base)
	for _, warning := range r.warnings() {
		p.line("Warning: %s", warning)
	}
	p.heading("Candidates, by wins less losses")
	p.table(r.candidateTable(false))
	if len(r.Best) > 0 {
		const most, file, function = 10, 1, 2
		t := r.bestTable(p.listHeading(bestTitle, len(r.Best), most))
		t.abbreviateMetrics()
		nameRoom := roomyWidth
		if p.fitsScreen() {
			t.shorten(file, 26, shortenFile)
			nameRoom = max(t.roomFor(function), 20)
		}
		t.shorten(function, nameRoom, text.Function)
		p.table(t)
	}
	p.heading("To see each one's report:")
	p.verbatim(r.compareCommands())
	return p.writeTo(w)
}

func (r Ranking) headline() string {
	if r.Verdict() == verdict.None {
		return "No verdict"
	}
	return "Verdict: " + string(r.Verdict())
}

func (r Ranking) grounds() string {
	regressing := 0
	for _, report := range r.Reports {
		if report.regressed() {
			regressing++
		}
	}
	return fmt.Sprintf("%d of %s with a regression", regressing, text.Count(len(r.Reports), "candidate"))
}

func (r Ranking) warnings() (list []string) {
	for i, report := range r.Reports {
		var own []string
		for _, gap := range report.gaps() {
			own = append(own, gap.Error())
		}
		for _, c := range report.comparisons() {
			own = slices.Concat(own, c.runWarnings(), c.coverageWarnings())
		}
		for _, warning := range own {
			list = append(list, fmt.Sprintf("head %d: %s", i+1, warning))
		}
	}
	return list
}

func (r Ranking) compareCommands() (commands []string) {
	for i, report := range r.Reports {
		for _, c := range report.Comparisons {
			commands = append(commands, fmt.Sprintf("bench compare id:%d id:%d  # head %d", c.Base.ID, c.Head.ID, i+1))
		}
	}
	return commands
}

func (r Ranking) candidateTable(forScripts bool) table {
	t := table{columns: slices.Concat(numberColumns("rank", "head"), textColumns("verdict"),
		numberColumns("wins", "losses", "best", "waves", "vgpr_spills"), textColumns("engine"))}
	for _, c := range r.Candidates {
		change, said := "%+d", string(r.Reports[c.Index].Verdict())
		if forScripts {
			change = "%d"
		}
		if said == "" {
			said = "no_verdict"
		}
		t.add(strconv.Itoa(c.Rank), strconv.Itoa(c.Index+1), said, strconv.Itoa(c.Wins), strconv.Itoa(c.Losses), strconv.Itoa(c.Best),
			fmt.Sprintf(change, c.Waves), fmt.Sprintf(change, c.Spills), r.Heads[c.Index])
	}
	return t
}

func (r Ranking) bestTable(rows int) table {
	metrics := slices.DeleteFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		return m.Info().Gate != engine.FunctionGate && m.Info().Gate != engine.LoopGate
	})
	t := table{columns: textColumns("target", "file", "function", "head", "status")}
	for _, m := range metrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	for _, best := range r.Best[:rows] {
		var numbers []string
		for _, i := range best.Candidates {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
		cells := []string{best.Target(), best.File(), best.Name(), strings.Join(numbers, ","), ""}
		if best.Base.Status != engine.OK {
			cells[len(cells)-1] = string(best.Base.Status) + "→ok"
		}
		for _, m := range metrics {
			cell := ""
			if best.Differs(m) {
				cell = describeChange(best.Pair, m)
			}
			cells = append(cells, cell)
		}
		t.add(cells...)
	}
	t.dropEmptyColumns()
	return t
}

func (r Ranking) outline(most int) document.Document {
	tones := map[verdict.Outcome]document.Tone{verdict.Pass: document.Good, verdict.Fail: document.Bad, verdict.CannotTell: document.Caution}
	d := document.Document{
		Verdict: r.headline(), Grounds: r.grounds(), Tone: tones[r.Verdict().Outcome()], Facts: []string{"Base: " + r.Base}, Warnings: r.warnings(),
		Sections: []document.Section{{Title: "Candidates, by wins less losses", Table: r.candidateTable(false).inOutline()}},
		Steps:    []document.Code{{Caption: "To see each one's report:", Lines: r.compareCommands()}},
	}
	if shown := min(len(r.Best), most); shown > 0 {
		const function = 2
		t := r.bestTable(shown)
		t.shorten(function, outlineName, text.Function)
		d.Sections = append(d.Sections, document.Section{Title: bestTitle, Table: t.inOutline(), LeftOut: len(r.Best) - shown})
	}
	return d
}

func (t table) inOutline() (out document.Table) {
	for _, c := range t.columns {
		kind := document.Name
		if c.numeric {
			kind = document.Number
		}
		out.Columns = append(out.Columns, document.Columns(kind, c.title)...)
	}
	for _, row := range t.rows {
		out.Add(plainCells(row...)...)
	}
	return out
}

// rankingJSON is the outcome of several heads.
//
// CSV has a row for each candidate. [Tuning](tuning.md) says how they are ranked.
type rankingJSON struct {
	Verdict    *verdict.Verdict `json:"verdict"`
	Error      *string          `json:"error"`
	Base       string           `json:"base"`
	Candidates []candidateJSON  `json:"candidates"`
	Best       []bestJSON       `json:"best"` // The functions in which some head beats the base.
}

type candidateJSON struct {
	Rank       int              `json:"rank"`
	Head       int              `json:"head"` // Its number, in the order of the flags.
	Engine     string           `json:"engine"`
	Verdict    *verdict.Verdict `json:"verdict"`
	Wins       int              `json:"wins"`   // The functions that are better or fixed.
	Losses     int              `json:"losses"` // Those that are worse or newly failing. One function can be both.
	Best       int              `json:"best"`   // Those for which it is the best, alone or with others.
	Waves      int64            `json:"waves"`  // The net change over the compared functions, as is `vgpr_spills`.
	VGPRSpills int64            `json:"vgpr_spills"`
	Report     json.RawMessage  `json:"report"` // The whole [comparison](#compare).
}

type bestJSON struct {
	functionPlaceJSON
	Heads   []int    `json:"heads"`
	Engines []string `json:"engines"`
}

func (r Ranking) writeJSON(w io.Writer) error {
	out := rankingJSON{Verdict: nullIfZero(r.Verdict()), Error: errorJSON(r.Err()), Base: r.Base, Best: []bestJSON{}}
	for _, c := range r.Candidates {
		var whole bytes.Buffer
		report := r.Reports[c.Index]
		if err := report.writeJSON(&whole); err != nil {
			return err
		}
		out.Candidates = append(out.Candidates, candidateJSON{
			c.Rank, c.Index + 1, r.Heads[c.Index], nullIfZero(report.Verdict()), c.Wins, c.Losses, c.Best, c.Waves, c.Spills, whole.Bytes(),
		})
	}
	for _, best := range r.Best {
		item := bestJSON{functionPlaceJSON: functionPlaceJSON{best.Corpus, best.Target(), best.File(), best.Name()}}
		for _, i := range best.Candidates {
			item.Heads, item.Engines = append(item.Heads, i+1), append(item.Engines, r.Heads[i])
		}
		out.Best = append(out.Best, item)
	}
	return writeJSON(w, out)
}
