package built

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

const (
	firstUnit  = "gfx90a:xnack+/small gfx90a:xnack-/small"
	secondUnit = "gfx90a:xnack+/wide gfx90a:xnack-/wide"
)

// offloadBinary is what clang's new driver wraps an image in.
func offloadBinary(image []byte) []byte {
	const headers = 72
	data := []byte(offloadMagic + "\x01\x00\x00\x00")
	for _, n := range []int{headers + len(image), 32, 40, 0, 0, 0, headers, len(image)} {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return append(data, image...)
}

// containers holds the same two translation units in every way.
func containers(t testing.TB) map[string][]byte {
	first, second := testbuilt.BundleOf(t, pair, small), testbuilt.BundleOf(t, pair, wide)
	var images [][]byte
	var assembly []byte
	for _, k := range []testbuilt.Kernel{small, wide} {
		for _, target := range pair {
			images, assembly = append(images, offloadBinary(testbuilt.Object(t, target, k))), append(assembly, testbuilt.Assembly(t, target, k)...)
		}
	}
	return map[string][]byte{
		"plain.so":   testbuilt.Library(first, second),
		"mixed.so":   testbuilt.Library(testbuilt.Compressed(first, 3, testbuilt.Zstd), second),
		"older.so":   testbuilt.Library(testbuilt.Compressed(first, 1, testbuilt.Zstd), testbuilt.Compressed(second, 2, testbuilt.Zlib)),
		"program":    testbuilt.Host(elf.ET_EXEC, fatbinSection, first, second),
		"static.a":   testbuilt.Archive(testbuilt.HostObject(first), []byte("odd"), testbuilt.HostObject(), testbuilt.HostObject(second)),
		"two.hipfb":  slices.Concat(testbuilt.Compressed(first, 2, testbuilt.Zstd), second),
		"openmp.so":  testbuilt.Host(elf.ET_DYN, offloadSection, images...),
		"together.s": assembly,
	}
}

func TestContainers(t *testing.T) {
	e := open(t, "llvm-objdump")
	for name, content := range containers(t) {
		if kernels, problems := describe(readAll(t, name, content)); kernels != firstUnit+" "+secondUnit || problems != "" {
			t.Errorf("%s has %s\n%s", name, kernels, problems)
		}
		result := measure(t, e, pair[1], name, content)
		if len(result.Listings) != 2 || !strings.Contains(result.Listings[1].Code, engine.LoopDepthComment+"1\n") {
			t.Errorf("%s: the code was not read again: %v", name, result.Functions)
		}
	}
}

func TestHostFilesArePassedOver(t *testing.T) {
	for name, content := range map[string][]byte{
		"libhost.so": testbuilt.Host(elf.ET_DYN, ".text", []byte(bundleMagic)),
		"libc.so":    []byte("GROUP ( libc.so.6 )\n"),
		"host.s":     []byte("\t.text\nmain:\n\t.asciz \".amdgcn_target\"\n\tret\n"),
		"lto.o":      []byte("BC\xc0\xde\x00"),
		"notes.txt":  testbuilt.Assembly(t, "gfx900", small),
		"empty":      nil,
	} {
		if kernels, problems := describe(readAll(t, name, content)); kernels+problems != "" {
			t.Errorf("%s has %s%s", name, kernels, problems)
		}
	}
}

func TestACutFileAlwaysFails(t *testing.T) {
	files := containers(t)
	// These two are whole when cut between their parts, and so is an archive without an index.
	delete(files, "two.hipfb")
	delete(files, "together.s")
	files["static.a"] = testbuilt.Archive(testbuilt.HostObject(testbuilt.BundleOf(t, pair, small)))
	files["k.hsaco"], files["k.amdgcn"] = testbuilt.Object(t, "gfx900", small, wide), bytes.TrimSpace(testbuilt.Assembly(t, "gfx900", small, wide))
	files["k.hipfb"] = testbuilt.Compressed(testbuilt.BundleOf(t, pair, small), 3, testbuilt.Zstd)
	for name, content := range files {
		for size := len(content) - 1; size > len(archiveMagic); size -= 61 {
			problems := readAll(t, name, content[:size]).Problems
			if len(problems) == 0 || problems[0].Status != engine.Failed || !strings.Contains(problems[0].Reason, "cut short") {
				t.Fatalf("%s, cut to %d of %d bytes: %v", name, size, len(content), problems)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	first, second := testbuilt.BundleOf(t, pair, small), testbuilt.BundleOf(t, pair, wide)
	packed := testbuilt.Compressed(first, 3, testbuilt.Zstd)
	with := func(data []byte, at int, n uint64) []byte {
		data = slices.Clone(data)
		binary.LittleEndian.PutUint64(data[at:], n)
		return data
	}
	const firstEntry, firstObject = 32 + 24 + len("host-x86_64-unknown-linux-gnu-"), 4096
	const otherTarget = "gfx90a:xnack-/small " + secondUnit
	for _, c := range []struct {
		bundle      []byte
		left, cause string
	}{
		{with(first, 0, 1), secondUnit, `for "": .hip_fatbin, the bundle at byte 4096: it is corrupt`},
		{with(first, 24, 1<<40), secondUnit, "past the limit of 1024"},
		{with(first, firstEntry+16, 1<<40), secondUnit, "past the limit of 1.0 KiB"},
		{with(first, firstEntry+8, 1<<63), otherTarget, `for "gfx90a:xnack+"`},
		{with(first, firstObject, 0), otherTarget, "neither a code object nor bitcode"},
		{with(first, firstObject+40, 1<<50), otherTarget, "the table of sections"},
		{bytes.Replace(first, []byte(".vgpr_count"), []byte(".vgpr_cOunt"), 1), otherTarget, "lacks .vgpr_count"},
		{bytes.Replace(first, []byte("amdhsa.kernels"), []byte("amdhsa.kErnels"), 1), otherTarget, "describes only 0"},
		{bytes.Replace(first, []byte("\xab.sgpr_count"), []byte("\xdb.sgpr_count"), 1), otherTarget, "its metadata is corrupt"},
		{with(packed, 16, 1<<40), secondUnit, "past the limit of 16 GiB"},
		{with(packed, 16, 1<<33), secondUnit, "cut short"},
		{with(packed, 24, 0), secondUnit, "the hash"},
		{with(packed, 4, 9), secondUnit, "version 9"},
		{testbuilt.Compressed(with(first, firstEntry+8, 1<<62), 3, testbuilt.Zlib), secondUnit, "cut short or corrupt"},
	} {
		var before, after runtime.MemStats
		library := testbuilt.Library(c.bundle, second)
		runtime.ReadMemStats(&before)
		kernels, problems := describe(readAll(t, "k.so", library))
		runtime.ReadMemStats(&after)
		if kernels != c.left || !strings.Contains(problems, c.cause) || !strings.HasPrefix(problems, "failed") {
			t.Errorf("want %q; got %s\n%s", c.cause, kernels, problems)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 32<<20 {
			t.Errorf("%q took %d bytes", c.cause, allocated)
		}
	}

	library := testbuilt.Library(first, second)
	kernels, problems := describe(readAll(t, "k.so", library[:len(library)-len(second)]))
	if kernels != firstUnit || !strings.HasPrefix(problems, `failed for "": it is cut short`) {
		t.Errorf("a cut library has %s\n%s", kernels, problems)
	}
	nested := testbuilt.HostObject(first)
	for range maxNesting + 1 {
		nested = testbuilt.Archive(nested)
	}
	_, problems = describe(readAll(t, "k.a", nested))
	testenv.WantText(t, problems, "nested deeper")
	_, problems = describe(readAll(t, "rdc.o", testbuilt.Host(elf.ET_REL, bundleMagic+"hip-amdgcn-amd-amdhsa--gfx942", []byte("BC\xc0\xde"))))
	testenv.WantText(t, problems, `skipped for "gfx942"`, "bitcode")
}

func TestAChangedFileIsNoticed(t *testing.T) {
	kernels := readAll(t, "k.co", testbuilt.Object(t, "gfx900", small)).Kernels
	_, err := open(t, "llvm-objdump").ReadCode(t.Context(), inMemory(testbuilt.Object(t, "gfx900", wide)), kernels, engine.Options{}, nil)
	testenv.WantError(t, err, "changed")
}

func TestCodeThatCannotBeDisassembled(t *testing.T) {
	// LLVM has no disassembler for gfx7.
	result := measure(t, open(t, "llvm-objdump"), "gfx700", "k.co", testbuilt.Object(t, "gfx700", small))
	if f := result.Functions[0]; f.Status != engine.OK || f.Values.Knows(engine.Instructions) || result.Repeatable() {
		t.Errorf("got %v", result)
	}
}

func checkRead(t *testing.T, name string, content []byte) {
	for _, k := range readAll(t, name, content).Kernels {
		if f, _ := k.Launched(nil); f.Name == "" || k.Target == "" || f.Status == engine.OK && !f.Values.Knows(engine.VGPRs) {
			t.Errorf("a kernel lacks its name, target or registers: %v", f)
		}
	}
}

func FuzzBinary(f *testing.F) {
	files := containers(f)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f.Add(files[name])
	}
	f.Add(testbuilt.Compressed(testbuilt.BundleOf(f, pair[:1], small), 3, testbuilt.Zstd))
	f.Fuzz(func(t *testing.T, content []byte) { checkRead(t, "k.so", content) })
}

func FuzzCodeObject(f *testing.F) {
	f.Add(testbuilt.Object(f, "gfx942", small))
	f.Add(testbuilt.Object(f, "gfx1100", small))
	f.Fuzz(func(t *testing.T, content []byte) { checkRead(t, "k.co", content) })
}

func FuzzAssembly(f *testing.F) {
	loop := testbuilt.Kernel{Name: "k", Live: 2, Loop: true}
	mesa, _, _ := testenv.RunLLC(testenv.LLC(f, 22), testbuilt.IR(loop), "-mtriple=amdgcn", "-mcpu=gfx1030")
	f.Add([]byte(mesa))
	f.Add(testbuilt.Assembly(f, "gfx942", loop))
	f.Fuzz(func(t *testing.T, content []byte) { checkRead(t, "k.amdgcn", content) })
}

func FuzzDisassembly(f *testing.F) {
	f.Add(`0000000000000000 <k>:
	s_getpc_b64 s[0:1]     // 000000000000: BE801C00
	s_add_u32 s0, s0, 0x10 // 000000000004: 8000FF00 00000010
	s_setpc_b64 s[0:1]     // 00000000000C: BE801D00
	s_nop 0                // 000000000010: BF800000
	s_cbranch_scc0 65530   // 000000000014: BF84FFFA <k>
`)
	f.Fuzz(func(t *testing.T, text string) {
		k := &Kernel{Target: "gfx950", Name: "k", extent: extent{size: 24}}
		taken, err := readDisassembly(strings.NewReader(text), []*Kernel{k}, (*Kernel).takeCode)
		if instructions, _ := k.values.Get(engine.Instructions); err != nil || taken > 1 || instructions > int64(strings.Count(text, "//")) {
			t.Errorf("%d kernels with %d instructions: %v", taken, instructions, err)
		}
	})
}
