// Package launch reads and writes what says how kernels are started: Triton's .json beside
// an input, and the rules of bench.toml. It serves bench alone.
package launch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
)

// tritonFile is the part of Triton's metadata that bears on occupancy.
type tritonFile struct {
	Name   string `json:"name"`
	Target struct {
		Arch     string `json:"arch"`
		WarpSize int    `json:"warp_size"`
	} `json:"target"`
	WarpSize int  `json:"warp_size,omitempty"`
	NumWarps int  `json:"num_warps"`
	Shared   *int `json:"shared"`
}

const (
	maxWorkgroup = 1024
	maxLDS       = 1 << 30
)

// Parse reads a launch file.
func Parse(text []byte) (engine.Launch, error) {
	var file tritonFile
	err := json.Unmarshal(text, &file)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return engine.Launch{}, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	if err != nil {
		return engine.Launch{}, fmt.Errorf("it is not valid JSON: %w", err)
	}
	wave := cmp.Or(file.Target.WarpSize, file.WarpSize)
	processor, _, _ := strings.Cut(strings.ToLower(file.Target.Arch), ":") // features may follow
	switch {
	case file.Name == "":
		err = errors.New("it lacks the kernel's name")
	case processor == "":
		err = errors.New("it lacks target.arch")
	case wave != 32 && wave != 64:
		err = errors.New("warp_size must be 32 or 64")
	case file.WarpSize != 0 && file.WarpSize != wave:
		err = fmt.Errorf("warp_size is %d, but target.warp_size is %d", file.WarpSize, wave)
	case file.NumWarps < 1 || file.NumWarps > maxWorkgroup/wave:
		err = fmt.Errorf("num_warps must be from 1 to %d", maxWorkgroup/wave)
	case file.Shared == nil:
		err = errors.New("it lacks shared, the bytes of LDS")
	case *file.Shared < 0 || *file.Shared > maxLDS:
		err = fmt.Errorf("shared cannot be %d bytes", *file.Shared)
	}
	if err != nil {
		return engine.Launch{}, err
	}
	return engine.Launch{
		Function: file.Name, Exact: true, Workgroup: file.NumWarps * wave, LDS: *file.Shared, StatesLDS: true, Target: processor, Wave: wave,
	}, nil
}

// Encode undoes [Parse], on one line. Input hashes cover its output, so that must never change.
func Encode(l engine.Launch) []byte {
	file := tritonFile{Name: l.Function, NumWarps: l.Workgroup / l.Wave, Shared: &l.LDS}
	file.Target.Arch, file.Target.WarpSize = l.Target, l.Wave
	text, _ := json.Marshal(file) // numbers and strings cannot fail
	return append(text, '\n')
}

// LooksLikeTriton reports whether a text is meant as a launch file, even if it is broken.
func LooksLikeTriton(text []byte) bool {
	telling := []string{"num_warps", "warp_size", "triton_version"}
	if !json.Valid(text) {
		return slices.ContainsFunc(telling, func(key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) })
	}
	var keys map[string]json.RawMessage
	if json.Unmarshal(text, &keys) != nil {
		return false
	}
	return slices.ContainsFunc(telling, func(key string) bool { return keys[key] != nil }) || bytes.Contains(keys["target"], []byte(`"warp_size"`))
}
