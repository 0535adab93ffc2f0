package native

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/mir"
)

// listings describes the functions that the passes finished.
func (d driver) listings(source []byte, s scheduled) (listings []engine.Listing) {
	file, err := mir.Parse("", string(s.text))
	if err != nil {
		return nil // the verifier has read it, so this cannot be
	}
	var original *mir.File
	context := d.context(file)
	for i, result := range s.functions {
		if result.Status != engine.OK {
			continue
		}
		f := file.Functions[i]
		info, _ := f.Info()
		listing := context.Listing(result.Name, file.IR.Function(f.Name), max(0, info.LDSSize))
		listing.Scheduled = kernel.Body(f)
		if count, _ := result.Values.Get(engine.Remats); count > 0 {
			if original == nil {
				original, _ = mir.Parse("", string(source)) // it has been read once
			}
			before := original.Functions[i]
			after := verify.WithoutAddedBarriers(before, f) // so that the regions correspond
			listing.Remats = placements(kernel.Body(after)).ArrivalsSince(placements(kernel.Body(before)))
		}
		listings = append(listings, listing)
	}
	return listings
}

func placements(body string) (p kernel.Placements) {
	for line := range strings.Lines(body) {
		if !strings.Contains(line, " SI_SPILL_") { // a reload is no remat
			p.Add(line)
		}
	}
	return p
}

// mergeListings adds the schedules to the listings of the final code.
func mergeListings(finished, scheduled []engine.Listing) []engine.Listing {
	byName := map[string]engine.Listing{}
	for _, listing := range scheduled {
		byName[listing.Function] = listing
	}
	for i := range finished {
		from := byName[finished[i].Function]
		finished[i].Scheduled, finished[i].Remats = from.Scheduled, from.Remats
	}
	return slices.DeleteFunc(finished, func(l engine.Listing) bool { return l.Scheduled == "" })
}
