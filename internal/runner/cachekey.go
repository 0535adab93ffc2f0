package runner

import (
	"crypto/sha256"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/self"
)

// cacheKeys makes the keys of one run. It is the part that they share, or empty
// when the run does not use the cache.
type cacheKeys string

func newCacheKeys(c Config) (cacheKeys, error) {
	if c.NoCache || c.Options.Timings > 1 {
		return "", nil
	}
	if c.Run.Engine.Opaque && c.CacheKey == "" {
		fmt.Fprintln(c.Progress, "the engine is a wrapper, so its results are not cached; --cache-key TEXT says what is behind it")
		return "", nil
	}
	version, err := self.Digest()
	if err != nil {
		return "", fmt.Errorf("identifying this build of bench for the cache: %w", err)
	}
	return cacheKeys(fmt.Sprintf("%x %q %q %s %t %t %t",
		version, c.Run.Engine.Fingerprint, c.CacheKey, c.Options.Depth, c.Options.Retarget, c.Options.Remats, c.Options.Listings)), nil
}

func (k cacheKeys) key(target string, format engine.Format, inputHash string) []byte {
	if k == "" {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s %s", k, target, format, inputHash))
	return sum[:]
}
