package verdict

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/occubench/occubench/engine"
)

// An input hash is that of the file's content. If a launch file lies beside it, a dash and a digest of that follow.
// Rows from before launch files were read have only the first part, and pair with any launch of the same content.

const contentDigits, launchDigits = 64, 16

func splitHash(hash string) (content, launch string) {
	if len(hash) == contentDigits+1+launchDigits && hash[contentDigits] == '-' {
		return hash[:contentDigits], hash[contentDigits+1:]
	}
	return hash, ""
}

// SameHash reports whether figures on two inputs can be compared. They can unless the hashes show a difference.
func SameHash(a, b string) bool {
	if a == b || a == "" || b == "" {
		return true
	}
	contentA, launchA := splitHash(a)
	contentB, launchB := splitHash(b)
	return contentA == contentB && (launchA == "" || launchB == "")
}

// Input stands for an input hash, in less room. It is 0 when unknown. Its low bits are of the launch, or 0.
type Input int64

const launchBits Input = 1<<20 - 1

// InputOf takes an input hash, which may be any text if it was imported.
func InputOf(hash string) Input {
	if hash == "" {
		return 0
	}
	digest := func(text string) Input {
		sum := sha256.Sum256([]byte(text))
		return Input(binary.BigEndian.Uint64(sum[:]))
	}
	content, launch := splitHash(hash)
	input := digest(content)&^launchBits | (launchBits + 1)
	if launch != "" {
		input |= digest(launch)&launchBits | 1
	}
	return input
}

// Same is [SameHash] for inputs.
func (a Input) Same(b Input) bool {
	return a == b || a == 0 || b == 0 || a&^launchBits == b || b&^launchBits == a
}

// isPinnedSince reports whether the head skips a file for a launch file that the base never read. That
// pins the file to another processor, so what the base measured here was never going to run.
func (p Pair) isPinnedSince(category Category) bool {
	if category != Skipped {
		return false
	}
	_, inBase := splitHash(p.baseHash)
	_, inHead := splitHash(p.headHash)
	return p.baseHash != "" && inBase == "" && inHead != "" && !p.Base.Values.Knows(engine.Conditions)
}
