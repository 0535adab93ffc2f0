package record

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Origin is what is known of where an engine came from, beyond its fingerprint and its run's labels.
type Origin struct {
	CacheKey string // the user's word for what is behind a wrapper
	Recipe   string // how bench built it; empty if bench did not
	Checkout Source // what it was built from, for a run that does not record that itself
	Side     string // which engine of a diff it is
}

// EngineKey decides the identity of a run's engine. Two engines with one key give the same
// results, so they may share a cache entry, an interrupted run, or a run's jobs. The key is
// empty if the engine is unknown, and such an engine shares nothing, not even with itself.
//
// A fingerprint covers all of a real llc, so that is known at any commit and in any place.
// A wrapper can change behind its fingerprint. It is known only if the user vouches for it with
// a cache key, or bench built it. Keys get written into bench.toml and CI scripts and then stay
// as they are, so a key is never trusted across anything that suggests another engine: the next
// commit or revision, another recipe, or the other side of a diff. Where the engine is meant to
// change and nothing says which state it is in, it is unknown: in a checkout with uncommitted
// changes, and in a series or pull request without a revision.
func EngineKey(run Run, origin Origin) string {
	if WhyUnknown(run, origin) != "" {
		return ""
	}
	parts := []string{run.Engine.Fingerprint, origin.CacheKey}
	if run.Engine.Opaque {
		parts = append(parts, origin.Recipe, origin.Side)
		// A key that is the revision says it already, also for a worker that was told nothing else.
		parts = append(parts, slices.DeleteFunc(revisionsOf(run, origin), origin.keyNames)...)
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// WhyUnknown says why [EngineKey] is empty, and what would mend that. It is empty if the key is not.
func WhyUnknown(run Run, origin Origin) string {
	switch {
	case run.Engine.Fingerprint == "":
		return "the engine has no fingerprint"
	case !run.Engine.Opaque:
		return ""
	case origin.CacheKey == "" && origin.Recipe == "":
		return "the engine is a wrapper, and no --cache-key TEXT says what is behind it"
	case run.Source.Dirty || origin.Checkout.Dirty:
		return "the engine is a wrapper, and its checkout has uncommitted changes"
	case (run.Series != "" || run.PR != 0) && len(revisionsOf(run, origin)) == 0:
		return "the engine is a wrapper in a series or pull request, and neither --repo nor --revision says which revision it is"
	}
	return ""
}

// revisionsOf lists the different names that say which revision an engine is.
func revisionsOf(run Run, origin Origin) []string {
	names := []string{origin.Checkout.Commit, run.Source.Commit}
	// What bench built is its commit, whatever the run calls that.
	if origin.Recipe == "" {
		names = append(names, run.Revision)
	}
	return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// keyNames reports whether the cache key is a revision's name, or git's abbreviation of it.
func (o Origin) keyNames(revision string) bool {
	const shortHash, fullHash = 7, 40
	isHash := len(revision) >= fullHash && strings.Trim(revision, "0123456789abcdef") == ""
	return o.CacheKey == revision || isHash && len(o.CacheKey) >= shortHash && strings.HasPrefix(revision, o.CacheKey)
}

// SameEngine reports whether two runs are known to have been measured by one build with the same flags.
// It takes nobody's word for that, so it is false for two runs of a wrapper, and for imported ones.
func SameEngine(a, b Run) bool {
	if a.ID != 0 && a.ID == b.ID {
		return true
	}
	key := EngineKey(a, Origin{})
	return key != "" && key == EngineKey(b, Origin{})
}

var llvmRelease = regexp.MustCompile(`LLVM (\d+)\.`)

// SameRelease reports whether two runs are known to have used one major version of LLVM.
func SameRelease(a, b Run) bool {
	release := llvmRelease.FindString(a.Engine.Version)
	return release != "" && release == llvmRelease.FindString(b.Engine.Version)
}
