package targets

// Launch is how a kernel is started. The zero Launch asks for nothing.
type Launch struct {
	Workgroup int // work-items, or 0 if only the function's attributes say
	LDS       int // bytes per workgroup, on top of the static LDS
	// UnknownLDS is set if the kernel uses LDS that is sized at launch, and the size is not
	// known. Every occupancy is then a ceiling.
	UnknownLDS bool
}

// KernelUsage is what a function with these registers takes, as launched.
func (t Target) KernelUsage(a Attributes, vgprs, agprs, sgprs int) Usage {
	return Usage{VGPRs: vgprs, AGPRs: agprs, SGPRs: sgprs, LDS: a.LDS, Workgroup: t.WorkgroupRange(a), Launch: a.Launch}
}

// KernelOccupancy is the occupancy of a compiled kernel or shader, as launched. It can be
// below [Target.Occupancy], because the compiler pads the allocation of a kernel that
// asks for few waves.
func (t Target) KernelOccupancy(a Attributes, vgprs, agprs, sgprs int) int {
	t = t.WithHSA(a.HSA)
	most := t.waveRange(a).Max
	vector := max(t.VectorRegisters(vgprs, agprs), t.minVector(most))
	return t.Occupancy(t.KernelUsage(a, vector, 0, max(sgprs, t.minScalar(most))))
}

// PressureOccupancy is the occupancy that a register pressure allows a function, as
// launched, up to the most that its attributes ask for. It is for code whose registers
// are not yet allocated.
func (t Target) PressureOccupancy(a Attributes, vgprs, agprs, sgprs int) int {
	t = t.WithHSA(a.HSA)
	most := t.waveRange(a).Max
	u := t.KernelUsage(a, vgprs, agprs, max(sgprs, t.minScalar(most)))
	return t.wholeGroups(min(most, t.UnroundedOccupancy(u)), u.sizes())
}

// UsableWaves rounds waves per SIMD down to what the function's workgroups can fill.
func (t Target) UsableWaves(a Attributes, waves int) int {
	return t.wholeGroups(waves, t.KernelUsage(a, 0, 0, 0).sizes())
}
