package kernel

// PAL's metadata states CU mode once for each hardware stage, and not for each function. Up to version 2
// it is a bit of the stage's register, and from version 3 a key of the stage:
//
//	'0x2e12 (COMPUTE_PGM_RSRC1)': 0xe02f0000
//
//	.cs:
//	  .wgp_mode: true

import (
	"strconv"
	"strings"
)

// palModeBits gives, by the register's name, its stage and the bit for workgroup processor mode.
var palModeBits = map[string]struct {
	stage string
	bit   uint
}{
	"COMPUTE_PGM_RSRC1":       {"cs", 29},
	"SPI_SHADER_PGM_RSRC1_GS": {"gs", 27},
	"SPI_SHADER_PGM_RSRC1_HS": {"hs", 26},
}

// PALStage is the hardware stage of an entry point with a calling convention.
func PALStage(convention string) string {
	if strings.HasSuffix(convention, "_kernel") {
		return "cs"
	}
	return strings.TrimPrefix(convention, "amdgpu_")
}

// PALCUModes says whether each stage is in CU mode, as far as a module's assembly states it.
// It means nothing for a processor that has only one mode.
func PALCUModes(assembly string) map[string]bool {
	start := strings.LastIndex(assembly, "\t.amdgpu_pal_metadata")
	if start < 0 {
		return nil
	}
	inCUMode := map[string]bool{}
	var stage string
	for line := range strings.Lines(assembly[start:]) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		value = strings.TrimSpace(value)
		_, register, _ := strings.Cut(strings.TrimRight(key, ")'"), " (")
		place, isRegister := palModeBits[register]
		word, err := strconv.ParseUint(value, 0, 32)
		switch {
		case isRegister && err == nil:
			inCUMode[place.stage] = word>>place.bit&1 == 0
		case value == "" && len(key) == len(".cs") && key[0] == '.':
			stage = key[1:]
		case key == ".wgp_mode" && stage != "":
			inCUMode[stage] = value == "false"
		}
	}
	return inCUMode
}
