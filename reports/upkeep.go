package reports

import (
	"fmt"
	"io"
	"strconv"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// WriteDatabaseStatus describes a database. As CSV it lists the tables.
func WriteDatabaseStatus(w io.Writer, f Format, s record.DatabaseStatus) error {
	switch f {
	case JSON:
		return writeDatabaseStatusJSON(w, s)
	case CSV:
		t := table{columns: textColumns("table", "bytes")}
		for _, size := range s.Tables {
			t.add(size.Name, strconv.FormatInt(size.Bytes, 10))
		}
		return t.writeCSV(w)
	}
	p := newPage(f)
	p.line("Database %s at %s, as %s.", s.Name, s.Place, s.Role)
	p.line("PostgreSQL %s, %s in all.", s.Server, megabytes(s.Bytes))
	switch {
	case s.Current:
		p.line("Schema %d, up to date. %s, %d in progress.", s.Schema, text.Count(s.Runs, "run"), s.Running)
	case s.Schema == 0:
		p.line("No tables yet; the first command that needs them, or bench db migrate, creates them.")
	case s.Schema > s.Known:
		p.line("Schema %d, newer than the %d that this bench knows; upgrade bench.", s.Schema, s.Known)
	default:
		p.line("Schema %d; this bench needs %d, and its own version of the job queue. Run bench db migrate.", s.Schema, s.Known)
	}
	const worthListing = 100_000
	t := table{columns: append(textColumns("table"), numberColumns("size")...)}
	for _, size := range s.Tables {
		if size.Bytes >= worthListing {
			t.add(size.Name, megabytes(size.Bytes))
		}
	}
	if len(t.rows) > 0 {
		p.heading("Largest tables, with their indexes")
		p.table(t)
	}
	return p.writeTo(w)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

func writeDatabaseStatusJSON(w io.Writer, s record.DatabaseStatus) error {
	type size struct {
		Name  string `json:"name"`
		Bytes int64  `json:"bytes"`
	}
	out := struct {
		Place   string `json:"place"`
		Name    string `json:"database"`
		Role    string `json:"role"`
		Server  string `json:"server_version"`
		Schema  *int64 `json:"schema"`
		Known   int64  `json:"known_schema"`
		Current bool   `json:"current"`
		Bytes   int64  `json:"bytes"`
		Runs    *int   `json:"runs"`
		Running *int   `json:"running"`
		Tables  []size `json:"tables"`
	}{s.Place, s.Name, s.Role, s.Server, nullIfZero(s.Schema), s.Known, s.Current, s.Bytes, nil, nil, []size{}}
	if s.Current {
		out.Runs, out.Running = &s.Runs, &s.Running
	}
	for _, table := range s.Tables {
		out.Tables = append(out.Tables, size(table))
	}
	return writeJSON(w, out)
}

// WritePruned says what a pruning deleted. As CSV it gives only the counts.
func WritePruned(w io.Writer, f Format, pruned record.Pruned) error {
	t := table{columns: append(textColumns("what"), numberColumns("count")...)}
	counts, total := map[string]int64{}, int64(0)
	for _, kind := range []struct {
		key, words string
		count      int64
	}{
		{"runs", "runs", int64(len(pruned.Runs))}, {"samples", "other runs' samples", pruned.Samples},
		{"cache", "cache entries", pruned.Cache}, {"listings", "listings", pruned.Listings}, {"inputs", "inputs", pruned.Inputs},
		{"files", "versions of files", pruned.Files}, {"results", "results of files", pruned.Results}, {"functions", "results of functions", pruned.Functions},
	} {
		counts[kind.key] = kind.count
		total += kind.count
		if f == CSV {
			t.add(kind.key, strconv.FormatInt(kind.count, 10))
		} else if kind.count > 0 {
			t.add(kind.words, strconv.FormatInt(kind.count, 10))
		}
	}
	ids := []int64{}
	runs := table{columns: append(numberColumns("id"), textColumns("name", "started (UTC)", "state", "corpus", "series", "revision", "pull request")...)}
	for _, r := range pruned.Runs {
		ids = append(ids, r.ID)
		runs.add(fmt.Sprint(r.ID), text.Path(r.Name, 30), formatTime(r.Started, "2006-01-02 15:04"), string(r.State),
			text.Path(r.Corpus, 30), text.Path(r.Series, 30), text.Clip(r.Revision, 13), emptyIfZero(r.PR))
	}
	switch f {
	case CSV:
		return t.writeCSV(w)
	case JSON:
		return writeJSON(w, struct {
			DryRun      bool             `json:"dry_run"`
			Runs        []int64          `json:"runs"`
			Deleted     map[string]int64 `json:"deleted"`
			InputsInUse bool             `json:"inputs_in_use"`
		}{pruned.DryRun, ids, counts, pruned.InputsInUse})
	}
	p := newPage(f)
	switch {
	case total == 0:
		p.line("Nothing to delete.")
	case pruned.DryRun:
		p.heading("Would delete (this is a dry run)")
		p.table(t)
	default:
		p.heading("Deleted")
		p.table(t)
	}
	if len(ids) > 0 {
		runs.dropEmptyColumns()
		p.heading("The runs")
		p.table(runs)
	}
	if pruned.InputsInUse {
		p.heading("All inputs stay while a run is in progress.")
	}
	return p.writeTo(w)
}
