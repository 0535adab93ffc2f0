package mir

import "strings"

// Unit numbers a 32-bit physical register. Registers overlap when they share one.
type Unit uint16

const (
	ExecUnit Unit = 2 * iota // the special registers have two units each
	VCCUnit
	SCCUnit
	ModeUnit
	M0Unit
	flatScratchUnit
	otherUnit // every register that we do not tell apart

	ttmpUnits      = otherUnit + 2
	SGPRUnits      = ttmpUnits + 16
	VGPRUnits      = SGPRUnits + 128
	agprUnits      = VGPRUnits + 1024
	UnitCount Unit = agprUnits + 256
)

// Units is the run of units from First up to, but without, End.
type Units struct{ First, End Unit }

// Exec is both halves of the EXEC mask.
var Exec = Units{ExecUnit, ExecUnit + 2}

// Overlaps reports whether the two share a unit.
func (u Units) Overlaps(other Units) bool { return max(u.First, other.First) < min(u.End, other.End) }

// Units returns the units of a Physical operand. $noreg and the null register have
// none, and a 16-bit half stands for its whole register.
func (o *Operand) Units() Units {
	switch o.Text {
	case "$exec":
		return Exec
	case "$mode":
		return Units{ModeUnit, ModeUnit + 1}
	}
	return UnitsOf(o.Name())
}

// UnitsOf is [Operand.Units] for a name such as "$sgpr0_sgpr1".
func UnitsOf(name string) Units {
	switch name {
	case "$exec", "$src_execz":
		return Exec
	case "$exec_lo":
		return Units{ExecUnit, ExecUnit + 1}
	case "$exec_hi":
		return Units{ExecUnit + 1, ExecUnit + 2}
	case "$vcc", "$src_vccz":
		return Units{VCCUnit, VCCUnit + 2}
	case "$vcc_lo":
		return Units{VCCUnit, VCCUnit + 1}
	case "$vcc_hi":
		return Units{VCCUnit + 1, VCCUnit + 2}
	case "$scc", "$src_scc":
		return Units{SCCUnit, SCCUnit + 1}
	case "$mode":
		return Units{ModeUnit, ModeUnit + 1}
	case "$m0":
		return Units{M0Unit, M0Unit + 1}
	case "", "$noreg", "_", "$sgpr_null", "$sgpr_null64":
		return Units{}
	}
	if strings.HasPrefix(name, "$flat_scr") {
		return Units{flatScratchUnit, flatScratchUnit + 2}
	}
	for _, file := range [...]struct {
		prefix     string
		first, end Unit
	}{{"sgpr", SGPRUnits, VGPRUnits}, {"vgpr", VGPRUnits, agprUnits}, {"agpr", agprUnits, UnitCount}, {"ttmp", ttmpUnits, SGPRUnits}} {
		if number, ok := strings.CutPrefix(name[1:], file.prefix); ok {
			first, ok := leadingNumber(number)
			if end := int(file.first) + first + strings.Count(name, file.prefix); ok && end <= int(file.end) {
				return Units{file.first + Unit(first), Unit(end)}
			}
		}
	}
	return Units{otherUnit, otherUnit + 1}
}

// IsHalf reports whether a Physical operand is 16 bits of a register.
func (o *Operand) IsHalf() bool {
	name := o.Name()
	return strings.HasSuffix(name, "_lo16") || strings.HasSuffix(name, "_hi16")
}
