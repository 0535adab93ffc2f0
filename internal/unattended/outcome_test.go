package unattended

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

// everyRow lists what users can read, with names for the ids of runs, which a fault may shift.
// A run that a fault ended is no result and is left out, unless it blames its commit.
const everyRow = `
	WITH shown (view, fields) AS (
		SELECT 'run', to_jsonb(v) FROM v_runs v WHERE state = 'finished' OR unbuilt
		UNION ALL SELECT 'result', to_jsonb(v) FROM v_results v WHERE run_id IN (SELECT id FROM runs WHERE state = 'finished')
		UNION ALL SELECT 'trend', to_jsonb(v) FROM v_trend v
		UNION ALL SELECT 'regression', to_jsonb(v) FROM v_regressions v
		UNION ALL SELECT 'acceptance', to_jsonb(v) FROM v_acceptances v
		UNION ALL SELECT 'announced', to_jsonb(v) FROM announced v
		UNION ALL SELECT 'samples', jsonb_build_object('run_id', run_id) FROM samples
	), ids (keys) AS (SELECT '{run_id, base_run, head_run, opened_run, ended_run, lapsed_run, release_run}'::text[])
	SELECT ARRAY(
		SELECT concat_ws(' ', view, ARRAY(SELECT (SELECT name FROM runs WHERE id = (fields ->> key)::integer) FROM unnest(keys) key WHERE fields ? key),
			jsonb_strip_nulls(fields - keys - '{started, created, time, acceptance_id}'::text[]))
		FROM shown, ids
		UNION ALL SELECT 'migration ' || version_id FROM bench_migration
		UNION ALL SELECT 'queue migration ' || version FROM river_migration
		UNION ALL SELECT concat_ws(' ', 'stored', (SELECT count(*) FROM files), (SELECT count(*) FROM results), (SELECT count(*) FROM functions))
		UNION ALL SELECT concat_ws(' ', 'relation', relname, ARRAY(SELECT unnest(relacl)::text ORDER BY 1)) FROM pg_class WHERE relnamespace = 'public'::regnamespace)`

var latestReports = []string{"latest", "latest-release"}

// outcome lists all that a scenario has left: rows, files, verdicts and messages.
func (s *site) outcome(c scenario) []string {
	facts := s.files()
	for _, report := range latestReports {
		facts = append(facts, "verdict of "+report+": "+s.verdict(report))
	}
	// A message may come twice, as the manual says.
	for _, message := range slices.Compact(s.takeMessages()) {
		facts = append(facts, "message "+message)
	}
	return append(facts, s.rows(c)...)
}

func (s *site) rows(c scenario) []string {
	database := s.database()
	switch {
	case c.private:
		keeper := must(store.Connect(s.Context(), store.Config{Home: s.path("home")}))
		defer keeper.Close()
		database = address(s.path("home/postgres"), "postgres")
	case strings.HasPrefix(c.command, "db backup"):
		// A backup is as good as what comes out of it.
		s.loadDatabase("empty")
		if status, output := s.plain(database, "db", "restore", backupFile); status != 0 {
			return []string{output}
		}
	}
	return testdb.Value[[]string](s, database, everyRow)
}

// mayDiffer matches what is no leftover, though only one of two twins may have it.
var mayDiffer = regexp.MustCompile(`^home/postgres/data/|/pack-\w+\.(pack|idx|rev)$|/ORIG_HEAD$|^backups/tuesday.dump$`)

func (s *site) files() (facts []string) {
	must(0, filepath.WalkDir(s.path(""), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := must(filepath.Rel(s.path(""), path))
		isGitsFolder := entry.IsDir() && strings.Contains(name, "mirror.git/")
		if !isGitsFolder && !mayDiffer.MatchString(name) {
			facts = append(facts, "file "+name)
		}
		return nil
	}))
	return facts
}

// verdict is empty for a report that has none, or is not there.
func (s *site) verdict(report string) string {
	text, err := os.ReadFile(s.path("reports/kernels/" + report + ".json"))
	if err != nil {
		return ""
	}
	var fields struct{ Verdict string }
	if err := json.Unmarshal(text, &fields); err != nil {
		return "damaged: " + err.Error()
	}
	return fields.Verdict
}

// differences names the first few facts that are lost, doubled or new.
func differences(got, want []string) (found []string) {
	surplus := map[string]int{}
	for _, fact := range got {
		surplus[fact]++
	}
	for _, fact := range want {
		surplus[fact]--
	}
	for fact, count := range surplus {
		if count != 0 {
			found = append(found, fmt.Sprintf("%+d %.300s", count, fact))
		}
	}
	slices.Sort(found)
	return found[:min(len(found), 8)]
}
