package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

// TestUpgradeFromSchema13 opens a database that the first release wrote. This build must say of it what
// that release said, but where a mended rule applies. testdata/schema13/make.sh tells the story of each run.
func TestUpgradeFromSchema13(t *testing.T) {
	db := loadSchema13(t)
	db.expect(t, "web", 2, "bench db migrate", "runs")
	db.expect(t, "bench", 0, "from schema 13", "db", "migrate")

	// The reader goes first, since it cannot derive what the migration has left undone.
	for _, answer := range txtar.Parse(gunzip(t, "testdata/schema13/answers.txtar.gz")).Files {
		t.Run(answer.Name, func(t *testing.T) {
			args, released := strings.Fields(answer.Name), string(answer.Data)
			switch args[0] {
			case "view":
				db.checkView(t, args[1], released)
			case "compare":
				db.checkVerdicts(t, args[1:], released)
			default:
				output, _ := db.bench(t, "web", append(args, "--format", "csv")...)
				sameRows(t, columnsOf(t, output, released), testenv.ParseCSV(t, output), testenv.ParseCSV(t, released))
			}
		})
	}
	t.Run("input hashes", db.checkInputHashes)
	t.Run("reopened", func(t *testing.T) {
		db.expect(t, "web", 1, "f20", "regressions", "--series", "cut")
	})
	t.Run("pull-request role", db.checkPullRequestRole)
}

// TestRestoreBackupOfSchema13 loads the first release's own backup of that database, and expects the same views.
func TestRestoreBackupOfSchema13(t *testing.T) {
	t.Setenv("PGTZ", "UTC")
	db := upgradedDB{startServer(t)}
	testdb.Exec(t, db.server.newDatabase(t, "upgraded"), `CREATE ROLE web LOGIN`)
	db.expect(t, "bench", 0, "restored", "db", "restore", "testdata/schema13/backup.dump")
	db.expect(t, "bench", 0, "reader", "db", "grant", "--reader", "web")

	checked := 0
	for _, answer := range txtar.Parse(gunzip(t, "testdata/schema13/answers.txtar.gz")).Files {
		if view, isView := strings.CutPrefix(answer.Name, "view "); isView {
			t.Run(view, func(t *testing.T) { db.checkView(t, view, string(answer.Data)) })
			checked++
		}
	}
	if checked == 0 {
		t.Error("the release's answers hold no view")
	}
	t.Run("input hashes", db.checkInputHashes)
}

// upgradedDB has the roles bench, which owns it, web, a reader, and ci, for pull requests.
type upgradedDB struct{ server privateServer }

func loadSchema13(t *testing.T) upgradedDB {
	t.Setenv("PGTZ", "UTC")
	server := startServer(t)
	owner := server.newDatabase(t, "upgraded")
	testdb.Exec(t, owner, `CREATE ROLE web LOGIN; CREATE ROLE ci LOGIN`)
	testdb.Exec(t, owner, string(gunzip(t, "testdata/schema13/database.sql.gz")))
	return upgradedDB{server}
}

func gunzip(t *testing.T, path string) []byte {
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (db upgradedDB) command(t *testing.T, role string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "bench", append(args, "--db", db.server.address("upgraded", role))...)
}

// bench returns a command's standard output and exit status.
func (db upgradedDB) bench(t *testing.T, role string, args ...string) (string, int) {
	cmd := db.command(t, role, args...)
	cmd.Stderr = t.Output()
	output, _ := cmd.Output()
	return string(output), cmd.ProcessState.ExitCode()
}

func (db upgradedDB) expect(t *testing.T, role string, status int, words string, args ...string) {
	t.Helper()
	cmd := db.command(t, role, args...)
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(output), words) {
		t.Fatalf("as %s, bench %q exits %d, want %d and %q:\n%s", role, args, got, status, words, output)
	}
}

func (db upgradedDB) query(t *testing.T, sql string) (csv string) {
	csv, _ = db.bench(t, "web", "db", "psql", "-X", "--csv", "-c", sql)
	return csv
}

func (db upgradedDB) checkView(t *testing.T, view, released string) {
	output := db.query(t, "SELECT * FROM "+view)
	got, want := testenv.ParseCSV(t, output), testenv.ParseCSV(t, released)
	switch view {
	case "v_regressions":
		// A file that was cut short ends no regression.
		amend(t, want, "cut", "f20", testenv.Record{"state": "open", "ended_run": "", "failure": "absent"})
		// What was accepted on a pull request that was never merged excuses nothing.
		amend(t, want, "main", "sub", testenv.Record{"state": "open", "acceptance_id": ""})
	case "v_trend":
		// Metrics that came later have rows too, without a value.
		got = slices.DeleteFunc(got, func(row testenv.Record) bool {
			m, _ := engine.MetricNamed(row["metric"])
			return m >= engine.Workgroup && row["value"] == ""
		})
	}
	sameRows(t, columnsOf(t, output, released), got, want)
}

// amend changes what is expected of one regression.
func amend(t *testing.T, rows []testenv.Record, series, function string, changes testenv.Record) {
	i := slices.IndexFunc(rows, func(row testenv.Record) bool { return row["series"] == series && row["function"] == function })
	if i < 0 || rows[i]["state"] == changes["state"] {
		t.Fatalf("the release has no regression of %s in %s to reopen", function, series)
	}
	for column, value := range changes {
		rows[i][column] = value
	}
}

// columnsOf returns the columns of the release's CSV, with which this build's must start.
func columnsOf(t *testing.T, output, released string) []string {
	header, _, _ := strings.Cut(output, "\n")
	releasedHeader, _, _ := strings.Cut(released, "\n")
	if !strings.HasPrefix(header+",", releasedHeader+",") {
		t.Fatalf("the columns are\n%s\nand were\n%s", header, releasedHeader)
	}
	return strings.Split(releasedHeader, ",")
}

// sameRows disregards their order.
func sameRows(t *testing.T, columns []string, got, want []testenv.Record) {
	surplus := map[string]int{}
	for _, row := range got {
		surplus[rowText(columns, row)]++
	}
	for _, row := range want {
		surplus[rowText(columns, row)]--
	}
	for row, n := range surplus {
		if n > 0 {
			t.Errorf("new:  %s", row)
		} else if n < 0 {
			t.Errorf("lost: %s", row)
		}
	}
}

// rowText rounds fractions, whose last digits depend on the processor.
func rowText(columns []string, row testenv.Record) string {
	var cells []string
	for _, column := range columns {
		cell := row[column]
		if value, err := strconv.ParseFloat(cell, 64); err == nil && strings.Contains(cell, ".") {
			cell = strconv.FormatFloat(value, 'g', 10, 64)
		}
		cells = append(cells, cell)
	}
	return strings.Join(cells, ",")
}

// mendedVerdicts replace those of the release.
var mendedVerdicts = map[string]string{
	// The command was killed between corpora, and the wrapper may have had another build behind it before.
	"plain-base wrapped-mixed": "exit 2\n",
	// The loss in sub was accepted only on a pull request that was never merged.
	"main-3": "exit 1\n47 48 mixed\n",
}

// checkVerdicts expects the exit status, and for each corpus a line with the two runs and the verdict.
func (db upgradedDB) checkVerdicts(t *testing.T, runs []string, want string) {
	if mended, found := mendedVerdicts[strings.Join(runs, " ")]; found {
		want = mended
	}
	type comparison struct {
		Base, Head *struct{ ID int }
		Verdict    *string
	}
	var report struct {
		comparison
		Corpora []comparison
	}
	output, status := db.bench(t, "web", slices.Concat([]string{"compare", "--format", "json"}, runs)...)
	if err := json.Unmarshal([]byte(output), &report); err != nil && output != "" {
		t.Fatal(err)
	}
	got := fmt.Sprintln("exit", status)
	for _, c := range append(report.Corpora, report.comparison) {
		verdict := "null"
		if c.Verdict != nil {
			verdict = *c.Verdict
		}
		if c.Base != nil {
			got += fmt.Sprintln(c.Base.ID, c.Head.ID, verdict)
		}
	}
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// checkInputHashes expects each acceptance to be bound to the head's input, or else to the base's.
func (db upgradedDB) checkInputHashes(t *testing.T) {
	hashOf := func(file string) string {
		return strings.Fields(db.query(t, `SELECT DISTINCT input_hash FROM v_results WHERE file = '`+file+`'`))[1]
	}
	got := db.query(t, `SELECT name, function, input_hash FROM acceptances JOIN runs ON runs.id = head_run ORDER BY 1, 2`)
	want := `name,function,input_hash
alone-2,f1,input1
alone-2,f2,input2
alone-2,f3,
life-2,f1,input1
life-2,f2,input2
life-2,f3,input3
pr-7,add,` + hashOf("add.ll") + `
pr-8,sub,` + hashOf("sub.ll") + `
shift-2,,
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// checkPullRequestRole has the role write a run, without a new grant.
func (db upgradedDB) checkPullRequestRole(t *testing.T) {
	corpus, llc := t.TempDir(), testenv.LLC(t, 22)
	if err := sample.Write(corpus); err != nil {
		t.Fatal(err)
	}
	run := []string{"run", filepath.Join(corpus, "reduce.ll"), "--engine", llc, "--target", "gfx906", "--no-timing", "--name", "pr-9"}
	db.expect(t, "ci", 2, "only runs for a pull request", run...)
	db.expect(t, "ci", 0, "pr-9", append(run, "--pr", "9")...)
	db.expect(t, "ci", 1, "sub", "compare", "pr-7")
}
