package targets

import "strings"

// AGPRFile says how a processor stores accumulation registers.
type AGPRFile int

const (
	NoAGPRs      AGPRFile = iota
	SplitAGPRs            // a file of their own, as large as the VGPRs'
	UnifiedAGPRs          // one file shared with the VGPRs
)

const kib = 1024

// vectorFile is a SIMD's vector register file as one wave size sees it.
type vectorFile struct{ total, granule int }

// family holds what a group of processors has in common.
type family struct {
	generation       int
	maxWaves         int
	wave32, wave64   vectorFile // zero where the wave size is not supported
	agprs            AGPRFile
	addressableVGPRs int
	addressableSGPRs int
	groupLDS         int // the most that one workgroup may allocate
	poolLDS          int // what the resident workgroups share
	ldsGranule       int // a workgroup's LDS is rounded up to a multiple of this
	barriers         int
	fixedSGPRs       bool // a hardware bug makes every kernel allocate 96 SGPRs
	alwaysScratch    bool // the flat-scratch SGPRs are allocated even when unused
	hasCUMode        bool
}

func gcn(generation int) family {
	f := family{
		generation: generation, maxWaves: 10, wave64: vectorFile{256, 4},
		addressableVGPRs: 256, addressableSGPRs: 102,
		groupLDS: 64 * kib, poolLDS: 64 * kib, ldsGranule: 512, barriers: 16,
	}
	if generation < 8 {
		f.addressableSGPRs = 104
	}
	return f
}

func cdna() family {
	f := gcn(9)
	f.maxWaves, f.wave64, f.agprs = 8, vectorFile{512, 8}, UnifiedAGPRs
	return f
}

func rdna(generation, maxWaves int, wave32 vectorFile) family {
	return family{
		generation: generation, maxWaves: maxWaves,
		wave32: wave32, wave64: vectorFile{wave32.total / 2, wave32.granule / 2},
		addressableVGPRs: 256, addressableSGPRs: 106,
		groupLDS: 64 * kib, poolLDS: 128 * kib, ldsGranule: 512, barriers: 32, hasCUMode: true,
	}
}

func (f family) withLDS(bytes, granule int) family {
	f.groupLDS, f.poolLDS, f.ldsGranule = bytes, bytes, granule
	return f
}

var processors = func() map[string]*family {
	gfx802 := gcn(8)
	gfx802.addressableSGPRs, gfx802.fixedSGPRs = 96, true
	gfx908 := gcn(9)
	gfx908.agprs = SplitAGPRs
	gfx942 := cdna()
	gfx942.alwaysScratch = true
	small, large := vectorFile{1024, 16}, vectorFile{1536, 24}
	gfx1250 := rdna(12, 16, small).withLDS(320*kib, 2048)
	gfx1250.wave64, gfx1250.addressableVGPRs = vectorFile{}, 1024
	gfx1250.barriers, gfx1250.hasCUMode = 16, false

	table := map[string]*family{}
	add := func(f family, names string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = &f
		}
	}
	add(gcn(6).withLDS(32*kib, 256), "gfx600 gfx601 gfx602 generic generic-hsa")
	add(gcn(7), "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705")
	add(gcn(8), "gfx801 gfx803 gfx810")
	add(gfx802, "gfx802 gfx805")
	add(gcn(9), "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c gfx9-generic")
	add(gfx908, "gfx908")
	add(cdna(), "gfx90a")
	add(gfx942, "gfx940 gfx941 gfx942 gfx9-4-generic")
	add(gfx942.withLDS(160*kib, 1280), "gfx950")
	add(rdna(10, 20, vectorFile{1024, 8}), "gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic")
	add(rdna(10, 16, small), "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic")
	add(rdna(11, 16, small), "gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx1154 gfx11-generic")
	add(rdna(11, 16, small), "gfx1170 gfx1171 gfx1172 gfx11-7-generic")
	add(rdna(11, 16, large), "gfx1100 gfx1101 gfx1151")
	add(rdna(12, 16, large), "gfx1200 gfx1201 gfx12-generic")
	add(gfx1250, "gfx1250 gfx1251 gfx12-5-generic")
	add(rdna(13, 16, large), "gfx1310 gfx13-generic")
	return table
}()

// codeNames maps LLVM's older processor names to the gfx names that they stand for.
var codeNames = map[string]string{
	"tahiti": "gfx600", "pitcairn": "gfx601", "verde": "gfx601", "oland": "gfx602", "hainan": "gfx602",
	"kaveri": "gfx700", "hawaii": "gfx701", "kabini": "gfx703", "mullins": "gfx703", "bonaire": "gfx704",
	"carrizo": "gfx801", "iceland": "gfx802", "tonga": "gfx802", "tongapro": "gfx805", "stoney": "gfx810",
	"fiji": "gfx803", "polaris10": "gfx803", "polaris11": "gfx803",
}
