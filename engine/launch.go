package engine

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/mangling"
	"github.com/occubench/occubench/targets"
)

// Launch says how some kernels of a file are started. Queued jobs and other builds of
// bench read it as JSON, so fields may be added but never changed.
type Launch struct {
	Function  string `json:"function,omitempty"`  // a glob of names; empty for every kernel
	Exact     bool   `json:"exact,omitempty"`     // Function is a name, and no glob
	Workgroup int    `json:"workgroup,omitempty"` // work-items; 0 if it does not say
	LDS       int    `json:"lds,omitempty"`       // bytes that it asks for
	StatesLDS bool   `json:"states_lds,omitempty"`
	// Target and Wave are set if the launch comes from a launch file. That pins its
	// input to the processor, and the input must define the kernel.
	Target string `json:"target,omitempty"`
	Wave   int    `json:"wave,omitempty"`
}

// Selects reports whether the launch is that of a kernel.
func (l Launch) Selects(kernel string) bool {
	switch {
	case l.Function == "" || l.Function == kernel:
		return true
	case l.Exact:
		return false
	}
	return mangling.Matches(l.Function, kernel)
}

// LaunchFile returns the launch that comes from a launch file, and whether there is one.
func LaunchFile(launches []Launch) (Launch, bool) {
	at := slices.IndexFunc(launches, func(l Launch) bool { return l.Target != "" })
	if at < 0 {
		return Launch{}, false
	}
	return launches[at], true
}

// Unpinned returns the launches for a part of their input, or for another form of it:
// they say the same of its kernels, but demand nothing of the file.
func Unpinned(launches []Launch) []Launch {
	launches = slices.Clone(launches)
	for i := range launches {
		launches[i].Target, launches[i].Wave = "", 0
	}
	return launches
}

// PinnedElsewhere returns why a launch file has its input skipped for a target, or nothing.
func PinnedElsewhere(launches []Launch, target targets.Target, retarget bool) (reason string) {
	l, found := LaunchFile(launches)
	if !found || retarget || target.Is(l.Target) {
		return ""
	}
	return fmt.Sprintf("the file is pinned to %.40q by the .json beside it; --retarget compiles it for %s anyway", l.Target, target.Name())
}

// Launch returns the launch that a function was measured under.
func (v Values) Launch() targets.Launch {
	workgroup, _ := v.Get(Workgroup)
	lds, _ := v.Get(DynamicLDSBytes)
	return targets.Launch{Workgroup: int(workgroup), LDS: int(lds), UnknownLDS: v.Marked(OccupancyIsCeiling)}
}

// SetLaunch records the launch of an entry point.
func (v *Values) SetLaunch(l targets.Launch) {
	if l.Workgroup > 0 {
		v.Set(Workgroup, int64(l.Workgroup))
	}
	if !l.UnknownLDS {
		v.Set(DynamicLDSBytes, int64(l.LDS))
	}
	v.SetMark(OccupancyIsCeiling, l.UnknownLDS)
}
