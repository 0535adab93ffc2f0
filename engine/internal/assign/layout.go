package assign

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

var agprUnits = mir.UnitsOf("$agpr0").First

// layout numbers the registers that a function may use as one row of places: the VGPRs, then a
// gap that keeps tuples from lying in both files, and then the AGPRs.
type layout struct {
	vgprs, agprs int32
	// overflows is set if these are all the VGPRs that the allocator has. Only then does it turn
	// to AGPRs for a value that may live in either.
	overflows bool
}

// firstAGPR is even, so that places and registers are aligned alike.
func (l layout) firstAGPR() int32 { return (l.vgprs + 2) &^ 1 }

func (l layout) places() int32 {
	if l.agprs == 0 {
		return l.vgprs
	}
	return l.firstAGPR() + l.agprs
}

// bounds returns the places for a register of a bank, from first up to, but without, end.
func (l layout) bounds(bank mir.Bank) (first, end int32) {
	switch {
	case bank == mir.AGPR:
		return l.firstAGPR(), l.places()
	case bank == mir.AnyVector && l.overflows:
		return 0, l.places()
	}
	return 0, l.vgprs
}

// place returns where a physical register is, or nowhere if it may not be used.
func (l layout) place(unit mir.Unit) int32 {
	switch {
	case unit >= agprUnits && int32(unit-agprUnits) < l.agprs:
		return l.firstAGPR() + int32(unit-agprUnits)
	case unit >= mir.VGPRUnits && unit < agprUnits && int32(unit-mir.VGPRUnits) < l.vgprs:
		return int32(unit - mir.VGPRUnits)
	}
	return nowhere
}

func (l layout) unit(place int32) mir.Unit {
	if place >= l.firstAGPR() {
		return agprUnits + mir.Unit(place-l.firstAGPR())
	}
	return mir.VGPRUnits + mir.Unit(place)
}

// name spells the physical register of some size that starts at a place.
func (l layout) name(place int32, bits int) string {
	file := "vgpr"
	if place >= l.firstAGPR() {
		file, place = "agpr", place-l.firstAGPR()
	}
	var name strings.Builder
	separator := byte('$')
	for lane := range (bits + 31) / 32 {
		name.WriteByte(separator)
		name.WriteString(file)
		name.WriteString(strconv.Itoa(int(place) + lane))
		separator = '_'
	}
	if bits == 16 {
		name.WriteString("_lo16")
	}
	return name.String()
}
