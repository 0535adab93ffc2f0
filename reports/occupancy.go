package reports

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/targets"
)

var resourceWords = map[targets.Resource]string{
	targets.VGPRs:           "VGPRs",
	targets.AGPRs:           "AGPRs",
	targets.VectorRegisters: "VGPRs and AGPRs together",
	targets.SGPRs:           "SGPRs",
	targets.LDS:             "bytes of LDS",
	targets.Workgroup:       "work-items in a workgroup",
}

// ResourceName is what a sentence calls an amount of a resource, such as "bytes of LDS".
func ResourceName(r targets.Resource) string { return resourceWords[r] }

// DescribeLimit says how much a function has of what limits it, such as "65 VGPRs".
func DescribeLimit(limit targets.Limit) string {
	switch limit.Resource {
	case WavesPerEU:
		return fmt.Sprintf("a maximum of %d in %s", limit.Have, WavesPerEU)
	case targets.Workgroup:
		return fmt.Sprintf("workgroups of %d work-items", limit.Have)
	}
	return describeAmount(limit)
}

func describeAmount(limit targets.Limit) string {
	amount := fmt.Sprintf("%d %s", limit.Have, resourceWords[limit.Resource])
	switch limit.AtLaunch {
	case 0:
		return amount
	case limit.Have:
		return amount + " at launch"
	}
	return fmt.Sprintf("%s (%d of them at launch)", amount, limit.AtLaunch)
}

// ceilingWords follow an occupancy that LDS of unknown size may lower.
const ceilingWords = "This is a ceiling: the kernel uses LDS that is sized at launch, and no launch says how much."

// describeRounding says what whole workgroups cost.
func describeRounding(workgroup, unrounded int) string {
	return fmt.Sprintf("There is room for %s, but a workgroup of %d work-items is resident whole.", text.Count(unrounded, "wave"), workgroup)
}

type occupancyReport struct {
	Target       string `json:"target"`
	Wave         int    `json:"wave"`      // The wave size.
	Occupancy    int    `json:"occupancy"` // Waves per SIMD.
	MaxOccupancy int    `json:"max_occupancy"`
	// Any of `vgprs`, `agprs`, `vgprs+agprs`, `sgprs`, `lds` and `workgroup`. It is empty at the maximum.
	LimitedBy     []string    `json:"limited_by"`
	NextWave      []limitJSON `json:"next_wave"`           // What each of those must come to. In CSV it is `vgprs=48 lds=12800`.
	NextOccupancy *int        `json:"next_occupancy"`      // The next occupancy that whole workgroups can have.
	Unrounded     int         `json:"unrounded_occupancy"` // The waves if part of a workgroup counted.
	Fits          bool        `json:"workgroup_fits"`      // It is false if the registers leave no room for one workgroup.
}

type limitJSON struct {
	Resource targets.Resource `json:"resource"`
	Have     int              `json:"have"`
	Need     int              `json:"need"`                // The most that allows the next occupancy; for `workgroup`, the nearest size that does.
	AtLaunch int              `json:"at_launch,omitempty"` // The part of the LDS that the launch asks for.
}

// WriteOccupancy prints a kernel's occupancy, what limits it, and what one more wave takes.
func WriteOccupancy(w io.Writer, f Format, t targets.Target, u targets.Usage) error {
	r := occupancyReport{t.Name(), t.Wave(), t.Occupancy(u), t.MaxWaves(), []string{}, []limitJSON{}, nullIfZero(t.NextOccupancy(u)), t.UnroundedOccupancy(u), t.Fits(u)}
	for _, limit := range t.Limits(u) {
		r.LimitedBy = append(r.LimitedBy, string(limit.Resource))
		r.NextWave = append(r.NextWave, limitJSON(limit))
	}
	switch f {
	case JSON:
		return writeJSON(w, r)
	case CSV:
		return r.writeCSV(w)
	}
	p := newPage(f)
	p.heading("Occupancy on %s (wave%d): %d of %d waves per SIMD", r.Target, r.Wave, r.Occupancy, r.MaxOccupancy)
	if len(r.NextWave) == 0 {
		p.line("Nothing limits it: every wave slot is taken.")
	}
	if !r.Fits {
		p.line("It cannot be launched: these registers leave no room for a workgroup of %d work-items.", u.Workgroup.Min)
	}
	if r.Unrounded > r.Occupancy {
		p.line("%s", describeRounding(u.Workgroup.Max, r.Unrounded))
	}
	next, step := t.NextOccupancy(u), "one more wave takes"
	if next > r.Occupancy+1 {
		step = fmt.Sprintf("the next step, %d waves, takes", next)
	}
	for _, limit := range r.NextWave {
		need := fmt.Sprintf("at most %d (%d fewer)", limit.Need, limit.Have-limit.Need)
		if limit.Resource == targets.Workgroup {
			need = fmt.Sprintf("another size, such as %d", limit.Need)
		}
		p.line("Limited by %s: %s %s.", describeAmount(targets.Limit(limit)), step, need)
	}
	if len(r.NextWave) > 1 {
		p.line("Reaching %s takes all of these changes.", text.Count(next, "wave"))
	}
	return p.writeTo(w)
}

func (r occupancyReport) writeCSV(w io.Writer) error {
	var needs []string
	for _, limit := range r.NextWave {
		needs = append(needs, fmt.Sprintf("%s=%d", limit.Resource, limit.Need))
	}
	var next string
	if r.NextOccupancy != nil {
		next = strconv.Itoa(*r.NextOccupancy)
	}
	t := table{columns: textColumns("target", "wave", "occupancy", "max_occupancy", "limited_by", "next_wave", "next_occupancy", "unrounded_occupancy", "workgroup_fits")}
	t.add(r.Target, strconv.Itoa(r.Wave), strconv.Itoa(r.Occupancy), strconv.Itoa(r.MaxOccupancy), strings.Join(r.LimitedBy, " "), strings.Join(needs, " "),
		next, strconv.Itoa(r.Unrounded), strconv.FormatBool(r.Fits))
	return t.writeCSV(w)
}
