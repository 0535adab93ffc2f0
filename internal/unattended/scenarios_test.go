package unattended

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

// scenario is a command, and the saved state in which it starts.
type scenario struct {
	name, state, command string
	status               int
	// next is the plain command after a fault, if that is not the same one again.
	next string
	// done is for a command that is not meant to be repeated. It reports whether the command
	// had taken effect when the fault came. If so, the next plain command is instead.
	done    func(*site) bool
	instead string
	// private is for a command that makes and runs the private cluster.
	private bool
	// leaves counts some of the facts of the undisturbed outcome, by their first word.
	leaves counts
}

type counts map[string]int

func (c scenario) isNight() bool { return c.command == "nightly" }

const backupFile = "backups/monday.dump"

var scenarios = []scenario{
	{name: "first nightly", state: "unmeasured", command: "nightly", status: 1, leaves: counts{"run ": 2, "message ": 1}},
	{name: "nightly", state: "one_night", command: "nightly", status: 1, leaves: counts{"run ": 3, "message ": 1, "regression ": 1}},
	{name: "import", state: "imported", command: "import 5.csv --name day5 --series daily --date 2020-01-10", leaves: counts{"run ": 7, "regression ": 3},
		done: holds(`EXISTS (SELECT FROM v_runs WHERE name = 'day5')`), instead: "trend --series daily"},
	{name: "accept", state: "imported", command: "accept day3 day4 --reason intended --author someone", leaves: counts{"acceptance ": 2}},
	{name: "db prune", state: "imported", command: "db prune --keep-days 0 --keep-series-days 0 --keep-samples-days 0", leaves: counts{"run ": 4}},
	{name: "db delete", state: "imported", command: "db delete day3", leaves: counts{"run ": 5, "acceptance ": 0},
		done: holds(`NOT EXISTS (SELECT FROM v_runs WHERE name = 'day3')`), instead: "trend --series daily"},
	{name: "db backup", state: "imported", command: "db backup " + backupFile, leaves: counts{"run ": 6, "result ": 240},
		done: func(s *site) bool { return exists(s.path(backupFile)) }, instead: "db backup backups/tuesday.dump"},
	{name: "db restore", state: "backed_up", command: "db restore " + backupFile, leaves: counts{"run ": 6, "result ": 240},
		done: holds(`to_regclass('runs') IS NOT NULL`), instead: "runs"},
	{name: "migrate empty", state: "empty", command: "db migrate", next: "runs"},
	{name: "migrate 13", state: "schema13", command: "db migrate", next: "runs"},
	{name: "new cluster", state: "empty", command: "db migrate", next: "runs", private: true},
}

func holds(condition string) func(*site) bool {
	return func(s *site) bool { return testdb.Value[bool](s, s.database(), "SELECT "+condition) }
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// The build is incremental as make is: it takes an output that is newer than its source for finished.
const settings = `
[nightly]
reports = "reports"
webhook_env = "HOOK"

[corpora.kernels]
path = "build"

[engines.kernels]
url = %q
command = "built --objdump=none"
release = "v1"
build = '''
mkdir -p build
for source in *.s; do
	[ build/$source -nt $source ] || { head -n 9 $source; moment step $$; tail -n +10 $source; } >build/$source
done
'''
`

func kernel(name string, vgprs int) string {
	return fmt.Sprintf(`.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
.text
%[1]s:
  s_endpgm
.rodata
.amdhsa_kernel %[1]s
  .amdhsa_next_free_vgpr %[2]d
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.kernels:
  - {.name: %[1]s, .symbol: %[1]s.kd, .vgpr_count: %[2]d, .sgpr_count: 6, .group_segment_fixed_size: 0, .max_flat_workgroup_size: 64,
     .private_segment_fixed_size: 0, .vgpr_spill_count: 0, .sgpr_spill_count: 0, .wavefront_size: 64}
...
.end_amdgpu_metadata
`, name, vgprs)
}

// day is a CSV file in which one more function has lost a wave each day from the third on.
func day(number int) string {
	var text strings.Builder
	text.WriteString("target,file,function,occupancy,vgprs,compile_ms\n")
	for i := range 40 {
		waves := 8
		if i < number-2 {
			waves = 7
		}
		fmt.Fprintf(&text, "gfx906,k%d.ll,f%[1]d,%d,%d,%d\n", i, waves, 256/waves, 10+i)
	}
	return text.String()
}

// prepare makes and saves the states in which the scenarios start.
func (s *site) prepare() {
	for _, folder := range []string{"tmp", "backups", "reports/kernels", "home/postgres"} {
		must(0, os.MkdirAll(s.path(folder), 0o700))
	}
	s.loadDatabase("template0")
	s.save("empty")
	s.prepareSchema13()
	s.prepareNights()
	s.prepareImports()
}

func (s *site) prepareSchema13() {
	packed := must(os.Open("../../cmd/bench/testdata/schema13/database.sql.gz"))
	defer packed.Close()
	s.administer(`CREATE ROLE web LOGIN; CREATE ROLE ci LOGIN`)
	testdb.Exec(s, s.database(), string(must(io.ReadAll(must(gzip.NewReader(packed))))))
	s.save("schema13")
}

func (s *site) prepareNights() {
	s.load("empty")
	repo := testgit.New(s)
	commit := func(blur, sum int) {
		repo.Write("blur.s", kernel("blur", blur))
		repo.Write("sum.s", kernel("sum", sum))
		repo.Save(fmt.Sprint("Use ", blur, " registers"))
	}
	repo.Write(".gitattributes", "*.s filter=slow\n")
	commit(24, 24)
	repo.Git("tag", "v1")
	// The repository's HEAD is not its main branch, so that a night which falls back on it shows.
	repo.Git("branch", "side")
	commit(23, 24)
	writeFile(s.path("bench.toml"), fmt.Sprintf(settings, repo.Path()))
	s.expect(0, "db", "migrate")
	s.save("unmeasured")
	s.expect(0, "nightly")
	s.save("one_night")
	commit(64, 23)
	repo.Git("checkout", "--quiet", "side")
}

func (s *site) prepareImports() {
	s.load("empty")
	for number := range 6 {
		writeFile(s.path(fmt.Sprint(number, ".csv")), day(number))
	}
	// Pruning takes day1, which is like its neighbours, and the run that is in no series.
	for number := range 5 {
		s.expect(0, "import", fmt.Sprint(number, ".csv"), "--name", fmt.Sprint("day", number), "--series", "daily", "--date", fmt.Sprint("2020-01-0", number+1))
	}
	s.expect(0, "import", "5.csv", "--name", "try", "--date", "2020-01-01")
	s.expect(0, "accept", "day2", "day3", "--reason", "intended", "--author", "someone")
	s.save("imported")
	s.expect(0, "db", "backup", backupFile)
	s.loadDatabase("empty")
	s.save("backed_up")
}
