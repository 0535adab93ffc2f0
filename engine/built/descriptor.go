package built

import (
	"encoding/binary"
	"strings"

	"github.com/occubench/occubench/targets"
)

// descriptor is what a kernel descriptor says beyond the metadata. It is what the hardware goes by.
type descriptor struct {
	allocated int32 // vector registers
	firstAGPR int32 // on a unified file; else 0
	cuMode    bool
}

const descriptorSize = 64

// hasCUMode reports whether a descriptor's choice between CU mode and workgroup processor mode means anything.
func hasCUMode(target targets.Target) bool {
	inMode, err := target.WithFeatures("+cumode")
	return err == nil && inMode.CUMode()
}

// encodingGranule is the unit in which a descriptor counts vector registers.
func encodingGranule(target targets.Target, wave int32) int32 {
	switch {
	case strings.HasPrefix(target.Name(), "gfx125"), target.Name() == "gfx12-5-generic":
		return 16
	case wave == 32, target.AGPRs() == targets.UnifiedAGPRs:
		return 8
	}
	return 4
}

func decodeDescriptor(data []byte, target targets.Target, wave int32) descriptor {
	const rsrc3At, rsrc1At, countMask, wgpMode = 44, 48, 0x3f, 1 << 29
	rsrc1, rsrc3 := binary.LittleEndian.Uint32(data[rsrc1At:]), binary.LittleEndian.Uint32(data[rsrc3At:])
	d := descriptor{
		allocated: int32(rsrc1&countMask+1) * encodingGranule(target, wave),
		cuMode:    hasCUMode(target) && rsrc1&wgpMode == 0,
	}
	if target.AGPRs() == targets.UnifiedAGPRs {
		d.firstAGPR = int32(rsrc3&countMask+1) * 4
	}
	return d
}
