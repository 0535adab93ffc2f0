package engine

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/occubench/occubench/targets"
)

// Listing is the code of one function, kept so that a change can be explained
// after the engine's build is gone.
type Listing struct {
	Function   string
	Features   string // those that set its wave size and CU mode, as a list for -mattr
	Attributes targets.Attributes
	// Scheduled is its blocks as the scheduler left them, as MIR or as llc dumps them,
	// without debug instructions. It is empty if the engine did not show them.
	Scheduled string
	Remats    []Remat // if they were counted
	Code      string  // the final instructions and labels; empty at depth sched
	Choice    Choice  // zero unless the schedule was chosen among several
}

// Choice says where the schedule that won a search came from.
type Choice struct {
	Setting string   `json:"setting"`           // the native engine's tuning, llc's flags, or "default"
	Default *Outcome `json:"default,omitempty"` // of LLVM's default on the same MIR, if it was tried
}

// Outcome is what a schedule is judged by. A figure that is not known is 0.
type Outcome struct {
	Waves      int `json:"waves"`
	VGPRSpills int `json:"vgpr_spills"`
	SGPRSpills int `json:"sgpr_spills"`
}

// LoopDepthComment starts a line of a listing's code that says within how many loops
// the lines after it are. Those before the first are in none.
const LoopDepthComment = "; loop depth "

// Remat is a definition that the scheduler moved or copied to another region.
type Remat struct {
	Instruction string `json:"instruction"`
	From        int    `json:"from"` // A block's number, or -1 if the original stays.
	To          int    `json:"to"`
}

// listingHead is the first line of an encoded listing. Databases and other builds hold
// it, so fields may be added but never changed.
type listingHead struct {
	Features        string  `json:"features,omitempty"`
	Workgroup       [2]int  `json:"workgroup,omitzero"`
	WavesPerEU      [2]int  `json:"waves_per_eu,omitzero"`
	NumVGPR         int     `json:"num_vgpr,omitempty"`
	NumSGPR         int     `json:"num_sgpr,omitempty"`
	LDS             int     `json:"lds,omitempty"`
	Graphics        bool    `json:"graphics,omitempty"`
	HSA             bool    `json:"hsa,omitempty"`
	Remats          []Remat `json:"remats,omitempty"`
	Scheduled       int     `json:"scheduled"` // its length; the code takes the rest
	Choice          Choice  `json:"choice,omitzero"`
	LaunchWorkgroup int     `json:"launch_workgroup,omitempty"`
	LaunchLDS       int     `json:"launch_lds,omitempty"`
	UnknownLDS      bool    `json:"unknown_lds,omitempty"`
}

// Encode returns all of the listing but its function's name.
func (l Listing) Encode() []byte {
	a := l.Attributes
	head, _ := json.Marshal(listingHead{ // numbers and strings cannot fail
		l.Features, [2]int{a.Workgroup.Min, a.Workgroup.Max}, [2]int{a.WavesPerEU.Min, a.WavesPerEU.Max},
		a.NumVGPR, a.NumSGPR, a.LDS, a.Graphics, a.HSA, l.Remats, len(l.Scheduled), l.Choice,
		a.Launch.Workgroup, a.Launch.LDS, a.Launch.UnknownLDS,
	})
	data := append(make([]byte, 0, len(head)+1+len(l.Scheduled)+len(l.Code)), head...)
	return append(append(append(data, '\n'), l.Scheduled...), l.Code...)
}

// DecodeListing undoes [Listing.Encode].
func DecodeListing(function string, data []byte) (Listing, error) {
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var h listingHead
	if json.Unmarshal(line, &h) != nil || h.Scheduled < 0 || h.Scheduled > len(rest) {
		return Listing{}, errors.New("the listing is damaged")
	}
	return Listing{
		Function: function, Features: h.Features, Remats: h.Remats, Choice: h.Choice,
		Scheduled: string(rest[:h.Scheduled]), Code: string(rest[h.Scheduled:]),
		Attributes: targets.Attributes{
			Workgroup:  targets.Range{Min: h.Workgroup[0], Max: h.Workgroup[1]},
			WavesPerEU: targets.Range{Min: h.WavesPerEU[0], Max: h.WavesPerEU[1]},
			NumVGPR:    h.NumVGPR, NumSGPR: h.NumSGPR, LDS: h.LDS, Graphics: h.Graphics, HSA: h.HSA,
			Launch: targets.Launch{Workgroup: h.LaunchWorkgroup, LDS: h.LaunchLDS, UnknownLDS: h.UnknownLDS},
		},
	}, nil
}
