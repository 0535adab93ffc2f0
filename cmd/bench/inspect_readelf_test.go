package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

// unbundle yields the code objects of a sound library. It shares nothing with the engine's reader.
func unbundle(t testing.TB, library string, yield func(target string, object []byte)) {
	f, err := elf.Open(library)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	section, le := f.Section(".hip_fatbin"), binary.LittleEndian
	at := func(r io.ReaderAt, offset, size uint64) []byte {
		data := make([]byte, size)
		r.ReadAt(data, int64(offset))
		return data
	}
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	for offset := uint64(0); offset < section.Size; offset += 4096 {
		var bundle io.ReaderAt = io.NewSectionReader(section, int64(offset), int64(section.Size))
		if head := at(bundle, 0, 32); string(head[:4]) == "CCOB" {
			start, end := uint64(32), le.Uint64(head[8:])
			if head[4] == 2 {
				start, end = 24, uint64(le.Uint32(head[8:]))
			}
			plain, err := decoder.DecodeAll(at(bundle, start, end-start), nil)
			if err != nil {
				t.Fatal(err)
			}
			bundle = bytes.NewReader(plain)
		}
		head := at(bundle, 0, 32)
		if string(head[:24]) != "__CLANG_OFFLOAD_BUNDLE__" {
			continue
		}
		for count, position := le.Uint64(head[24:]), uint64(32); count > 0; count-- {
			entry := at(bundle, position, 24)
			id := string(at(bundle, position+24, le.Uint64(entry[16:])))
			position += 24 + uint64(len(id))
			if _, target, isDevice := strings.Cut(id, "amdhsa--"); isDevice {
				yield(target, at(bundle, le.Uint64(entry), le.Uint64(entry[8:])))
			}
		}
	}
}

// byReadelf is what llvm-readelf says of a library.
type byReadelf struct {
	kernels       map[string]bool // each distinct line of figures
	largestObject int
	cpu, wall     time.Duration // of unbundling, and of the program; not of reading what it prints
}

var readelfKeys = []string{
	"name", "vgpr_count", "agpr_count", "sgpr_count", "vgpr_spill_count", "sgpr_spill_count", "private_segment_fixed_size", "group_segment_fixed_size",
}

func runReadelf(t testing.TB, library string) byReadelf {
	readelf, dir := testenv.Tool(t, "llvm-readelf", 22), t.TempDir()
	result, start := byReadelf{kernels: map[string]bool{}}, time.Now()
	var parsing time.Duration
	unbundle(t, library, func(target string, object []byte) {
		cmd := exec.Command(readelf, "--notes", testbuilt.Write(t, dir, "code.o", object))
		notes, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		result.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		result.largestObject = max(result.largestObject, len(object))
		defer func(start time.Time) { parsing += time.Since(start) }(time.Now())
		for _, kernel := range strings.Split(string(notes), "\n  - .")[1:] {
			figures := map[string]string{"agpr_count": "0"}
			for _, line := range strings.Split(kernel, "\n    .") {
				key, value, _ := strings.Cut(line, ":")
				value, _, _ = strings.Cut(value, "\n")
				figures[key] = strings.Trim(value, " '")
			}
			line := target
			for _, key := range readelfKeys {
				line += " " + figures[key]
			}
			result.kernels[line] = true
		}
	})
	result.wall = time.Since(start) - parsing
	return result
}

func runInspect(t testing.TB, args ...string) (out process.Outcome, wall time.Duration) {
	bench, err := exec.LookPath("bench")
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	out, err = process.Run(t.Context(), process.Command{Path: bench, Args: append([]string{"inspect"}, args...)})
	if err != nil || !out.Succeeded() {
		t.Fatal(err, out.Stderr)
	}
	return out, time.Since(start)
}

// inspectAgainst checks that bench inspect has exactly the kernels that llvm-readelf has.
func inspectAgainst(t testing.TB, library string, want byReadelf) process.Outcome {
	out, _ := runInspect(t, library, "--format", "csv")
	got := map[string]bool{}
	for _, row := range testenv.ParseCSV(t, out.Stdout) {
		vgprs, _ := strconv.Atoi(row["vgprs"])
		agprs, _ := strconv.Atoi(row["agprs"])
		total := max(vgprs, agprs)
		if agprs > 0 && !strings.HasPrefix(row["target"], "gfx908") {
			total = (vgprs+3)/4*4 + agprs
		}
		line := fmt.Sprint(row["target"], " ", row["function"], " ", total)
		for _, column := range []string{"agprs", "sgprs", "vgpr_spills", "sgpr_spills", "scratch_bytes", "lds_bytes"} {
			line += " " + row[column]
		}
		if !want.kernels[line] {
			t.Fatalf("llvm-readelf does not have %s", line)
		}
		got[line] = true
	}
	if !maps.Equal(got, want.kernels) {
		t.Fatalf("%s: inspect has %d different kernels, and llvm-readelf %d", library, len(got), len(want.kernels))
	}
	return out
}

func TestInspectEqualsReadelf(t *testing.T) {
	targets := []string{"gfx908", "gfx90a:xnack-", "gfx1100"}
	wide := testbuilt.BundleOf(t, targets, testbuilt.Kernel{Name: "wide", Live: 270}, testbuilt.Kernel{Name: "tight", Live: 270, MaxWorkgroup: 1024})
	libraries := []string{testbuilt.Write(t, t.TempDir(), "libk.so", testbuilt.Library(
		testbuilt.BundleOf(t, targets, testbuilt.Kernel{Name: "small", Live: 3, LDS: 100}), testbuilt.Compressed(wide, 3, testbuilt.Zstd)))}
	if os.Getenv("BENCH_TEST_DATA") != "" {
		more, _ := filepath.Glob(testenv.Reference(t, "cases/built/*.so"))
		libraries = append(libraries, more...)
	}
	for _, library := range libraries {
		inspectAgainst(t, library, runReadelf(t, library))
	}
}

// BenchmarkInspect compares a default bench inspect of BENCH_TEST_LIBRARY with unbundling it and running
// llvm-readelf on each code object, and checks that they agree. The unbundling is in this process, and
// counts only in wall time, which favours that side.
func BenchmarkInspect(b *testing.B) {
	library := os.Getenv("BENCH_TEST_LIBRARY")
	if library == "" {
		b.Skip("BENCH_TEST_LIBRARY does not name a HIP library")
	}
	info, err := os.Stat(library)
	if err != nil {
		b.Fatal(err)
	}
	const mib = 1 << 20
	for b.Loop() {
		want := runReadelf(b, library)
		out, wall := runInspect(b, library)
		asCSV := inspectAgainst(b, library, want)
		b.ReportMetric(want.cpu.Seconds()/asCSV.CPU.Seconds(), "readelf/csv-cpu")
		b.ReportMetric(float64(len(want.kernels)), "kernels")
		b.ReportMetric(out.CPU.Seconds(), "inspect-cpu-s")
		b.ReportMetric(want.cpu.Seconds()/out.CPU.Seconds(), "readelf/inspect-cpu")
		b.ReportMetric(want.wall.Seconds()/wall.Seconds(), "readelf/inspect-wall")
		b.ReportMetric(float64(out.PeakKiB)/1024, "peak-MiB")
		b.ReportMetric(float64(out.PeakKiB<<10)/float64(want.largestObject), "peak/largest-object")
		b.ReportMetric(float64(want.largestObject)/mib, "largest-object-MiB")
		b.ReportMetric(float64(info.Size())/mib, "library-MiB")
	}
}
