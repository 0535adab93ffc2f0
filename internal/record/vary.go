package record

import (
	"errors"
	"strings"
)

// Vary says what a comparison judges. The zero Vary leaves that to the runs' engines.
type Vary string

const (
	VaryEngine Vary = "engine" // a function whose input changed is set aside
	VaryInputs Vary = "inputs" // it is judged
	VaryBoth   Vary = "both"   // it is judged and marked, since either may be the cause
)

// ParseVary reads the value of --vary.
func ParseVary(text string) (Vary, error) {
	switch v := Vary(strings.ToLower(strings.TrimSpace(text))); v {
	case VaryEngine, VaryInputs, VaryBoth:
		return v, nil
	}
	return "", errors.New("what varies is engine, inputs or both")
}

// JudgesEdits reports whether a function is held against its earlier self after its input has changed.
func (v Vary) JudgesEdits() bool { return v == VaryInputs || v == VaryBoth }
