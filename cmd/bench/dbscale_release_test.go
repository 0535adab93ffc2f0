package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/exchange"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

// BenchmarkCompareBesideRelease times `compare` in this build and in the program that BENCH_TEST_RELEASE
// names, at 100,000 functions; with BENCH_TEST_FULL at 1,000,000. Their schemas may differ, so each imports
// the same two nights into a database of its own, on one server. Then they take turns.
// Processor time is that of the command and of its sessions in the server.
func BenchmarkCompareBesideRelease(b *testing.B) {
	release := os.Getenv("BENCH_TEST_RELEASE")
	if release == "" {
		b.Skip("set BENCH_TEST_RELEASE to the path of a released bench")
	}
	functions := 100_000
	if os.Getenv("BENCH_TEST_FULL") != "" {
		functions = 1_000_000
	}
	for _, perFile := range []int{1, 10} {
		b.Run(fmt.Sprintf("per-file=%d/functions=%d", perFile, functions), func(b *testing.B) {
			server := startServer(b)
			ours := contender{"bench", server.newDatabase(b, "ours")}
			released := contender{release, server.newDatabase(b, "released")}
			importTwoNights(b, nights.Config{Functions: functions, PerFile: perFile, Timed: true}, ours, released)
			b.Run("named", func(b *testing.B) { race(b, server, ours, released, functions, "alone-1", "alone-2") })
			b.Run("series", func(b *testing.B) { race(b, server, ours, released, functions, "night-2") })
		})
	}
}

// contender is a bench and the address of its database.
type contender struct{ program, database string }

func (c contender) command(args ...string) *exec.Cmd {
	return exec.Command(c.program, append(args, "--db", c.database)...)
}

// importTwoNights stores each night twice: as alone-N outside any series, and as night-N in one.
func importTwoNights(b *testing.B, config nights.Config, contenders ...contender) {
	history := nights.New(config)
	export := exchange.Export{Output: filepath.Join(b.TempDir(), "night.csv")}
	export.Format = exchange.CSV
	for n := 1; n <= 2; n++ {
		night := history.Next()
		night.State = record.Finished
		if _, err := export.Write(func() (record.RunResults, error) { return night, nil }); err != nil {
			b.Fatal(err)
		}
		for _, c := range contenders {
			alone := c.command("import", export.Output, "--name", fmt.Sprint("alone-", n))
			inSeries := c.command("import", export.Output, "--name", night.Name, "--series", night.Series, "--revision", night.Revision)
			for _, cmd := range []*exec.Cmd{alone, inSeries} {
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%s: %v\n%s", cmd, err, output)
				}
			}
		}
	}
	for _, c := range contenders {
		testdb.Exec(b, c.database, `VACUUM ANALYZE`)
	}
	debug.FreeOSMemory()
}

// race reports medians over rounds in which each contender compares once. A ratio is taken
// within a round, and the two go first by turns, so that other load on the machine cancels.
func race(b *testing.B, server privateServer, ours, released contender, functions int, runs ...string) {
	const rounds = 9
	measure := func(c contender) (wall, cpu float64) {
		cmd := c.command(slices.Concat([]string{"compare", "--format", "json"}, runs)...)
		serverBefore := server.cpuSeconds(b)
		start := time.Now()
		compareAll(b, cmd, functions)
		wall = time.Since(start).Seconds()
		client := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return wall, client.Seconds() + server.cpuSeconds(b) - serverBefore
	}
	figures := map[string][]float64{}
	for round := range rounds {
		order := []contender{ours, released}
		if round%2 == 1 {
			slices.Reverse(order)
		}
		wall, cpu := map[contender]float64{}, map[contender]float64{}
		for _, c := range order {
			wall[c], cpu[c] = measure(c)
		}
		for unit, value := range map[string]float64{
			"wall-s": wall[ours], "wall/release": wall[ours] / wall[released],
			"cpu-s": cpu[ours], "cpu/release": cpu[ours] / cpu[released],
		} {
			figures[unit] = append(figures[unit], value)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[rounds/2], unit)
	}
	b.Logf("cpu/release in each round: %.2f", figures["cpu/release"])
}

// cpuSeconds is the processor time of the server's sessions that have ended.
func (s privateServer) cpuSeconds(b *testing.B) float64 {
	const ticksPerSecond = 100
	time.Sleep(200 * time.Millisecond) // a session outlives its client by a moment
	pid, _, _ := strings.Cut(testenv.ReadFile(b, filepath.Join(s.home, "postgres/data/postmaster.pid")), "\n")
	stat := []byte(testenv.ReadFile(b, "/proc/"+pid+"/stat"))
	afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	var ticks float64
	for _, field := range afterName[13:15] { // cutime and cstime
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			b.Fatal(err)
		}
		ticks += value
	}
	return ticks / ticksPerSecond
}
