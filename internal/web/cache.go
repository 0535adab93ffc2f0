package web

import (
	"context"
	"slices"
	"sync"
)

const (
	mostLoads      = 2 // at once; each may hold two whole runs
	mostCached     = 16
	mostCachedRows = 1_000_000
)

// cache keeps what is costly to load, and bounds how much is loaded at once. A key names
// all that its value depends on, so nothing expires. It holds comparisons, runs, explanations and search
// indexes, so that sorting and paging do not load them again.
type cache struct {
	slots chan struct{}

	mutex   sync.Mutex
	entries []cacheEntry // the last used first
	loading map[string]chan struct{}
}

type cacheEntry struct {
	key   string
	value any
	rows  int
}

func newCache() *cache {
	return &cache{slots: make(chan struct{}, mostLoads), loading: map[string]chan struct{}{}}
}

// cached returns the value for a key, which must not be modified. Those who want the same
// key share one load. If it fails, as when its reader leaves, the next takes over.
func cached[T any](ctx context.Context, c *cache, key string, load func() (value T, rows int, err error)) (value T, err error) {
	for {
		found, pending := c.claim(key)
		if found != nil {
			return found.(T), nil
		}
		if pending == nil {
			break
		}
		select {
		case <-pending:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	defer c.release(key)
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	value, rows, err := load()
	if err == nil {
		c.add(cacheEntry{key, value, rows})
	}
	return value, err
}

// claim returns the value, or the end of its load. With neither, the caller must load and release it.
func (c *cache) claim(key string) (value any, pending chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.key == key }); i >= 0 {
		entry := c.entries[i]
		c.entries = slices.Insert(slices.Delete(c.entries, i, i+1), 0, entry)
		return entry.value, nil
	}
	pending = c.loading[key]
	if pending == nil {
		c.loading[key] = make(chan struct{})
	}
	return nil, pending
}

func (c *cache) release(key string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	close(c.loading[key])
	delete(c.loading, key)
}

// add keeps the new entry, however large.
func (c *cache) add(entry cacheEntry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	kept, rows := []cacheEntry{entry}, entry.rows
	for _, old := range c.entries {
		if len(kept) < mostCached && rows+old.rows <= mostCachedRows {
			kept, rows = append(kept, old), rows+old.rows
		}
	}
	c.entries = kept
}
