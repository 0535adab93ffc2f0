// Package inputfile says what an input's name means, which names a glob selects, and what its content is known by.
package inputfile

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/occubench/occubench/engine"
)

// CutCompression splits off the extension .gz or .zst, in any letter case, and returns it in lower case.
func CutCompression(name string) (plain, compression string) {
	extension := path.Ext(name)
	if lower := strings.ToLower(extension); lower == ".gz" || lower == ".zst" {
		return strings.TrimSuffix(name, extension), lower
	}
	return name, ""
}

// Format returns the format that a name stands for, compressed or not. It is empty for any other name.
func Format(name string) engine.Format {
	plain, _ := CutCompression(name)
	switch strings.ToLower(path.Ext(plain)) {
	case ".mir":
		return engine.MIR
	case ".ll", ".llir":
		return engine.IR
	case ".bc":
		return engine.Bitcode
	}
	return ""
}

// Extension is the usual one of a format.
func Extension(format engine.Format) string {
	switch format {
	case engine.MIR:
		return ".mir"
	case engine.Bitcode:
		return ".bc"
	}
	return ".ll"
}

// Hash is the input hash of some content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
