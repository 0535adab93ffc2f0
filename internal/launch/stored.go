package launch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
)

// Hash is an input's hash: that of its content and, if it has a launch file, a hyphen and
// 16 digits for what that says. Rules from bench.toml are no part of it.
func Hash(in engine.Input) string {
	hash := inputfile.Hash(in.Content)
	if l, found := engine.LaunchFile(in.Launches); found {
		hash += "-" + inputfile.Hash(Encode(l))[:16]
	}
	return hash
}

// Pack returns what is stored under an input's [Hash]: its launch file, if any, and then its content.
func Pack(in engine.Input) []byte {
	if l, found := engine.LaunchFile(in.Launches); found {
		return slices.Concat(Encode(l), in.Content)
	}
	return in.Content
}

// Unpack undoes [Pack]. The input has no name or format. If what was stored is damaged, it has another hash.
func Unpack(hash string, stored []byte) engine.Input {
	if !strings.Contains(hash, "-") {
		return engine.Input{Content: stored}
	}
	line, content, _ := bytes.Cut(stored, []byte("\n"))
	l, err := Parse(line)
	if err != nil {
		return engine.Input{Content: stored}
	}
	return engine.Input{Content: content, Launches: []engine.Launch{l}}
}
