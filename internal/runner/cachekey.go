package runner

import (
	"crypto/sha256"
	"fmt"

	"github.com/occubench/occubench/store"
)

// cacheKeys makes the keys of one run. It is the part that they share, or empty
// when the run does not use the cache.
type cacheKeys string

// newCacheKeys takes the [record.EngineKey] of the engine that measures, which on a worker
// that built its own is not the run's.
func newCacheKeys(p store.Plan, engineKey string) cacheKeys {
	if !p.Cached || engineKey == "" {
		return ""
	}
	o := p.Options
	return cacheKeys(fmt.Sprintf("%s %s %s %t %t %t", p.Bench, engineKey, o.Depth, o.Retarget, o.Remats, o.Listings))
}

// pair leaves the path out of the key, so that a file which is moved or copied still has its result.
func (k cacheKeys) pair(t store.Task) store.Pair {
	pair := store.Pair{Target: t.Target, Path: string(t.Path), InputHash: t.InputHash}
	if k != "" && t.InputHash != "" {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s %s %#v", k, t.Target, t.Format, t.InputHash, t.Launches))
		pair.CacheKey = sum[:]
	}
	return pair
}
