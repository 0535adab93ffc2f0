package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/store"
)

// withEngine finds or builds the run's engine. With fresh, it does not trust one that is open.
func (w *worker) withEngine(ctx context.Context, offer store.Offer, fresh bool, use func(engine.Engine) error) error {
	e, cacheKeys := w.find(ctx, offer, fresh)
	b := w.builders[offer.Buildable]
	switch {
	case e == nil && b == nil:
		return refusal{store.Unsuited, w.inventory()}
	case offer.Bench != w.bench:
		return declined("it has the engine, but another build of bench (%.12s, not %.12s); copy the run's executable to it", w.bench, offer.Bench)
	case e != nil && slices.ContainsFunc(cacheKeys, func(key string) bool { return sameCacheKey(offer, key) }):
		return use(e)
	case b != nil:
		return b.with(ctx, offer, func() { w.report(offer.Run, store.Building, "") }, use)
	}
	return errOtherCacheKey
}

var errOtherCacheKey = declined("it has the engine, but not the run's --cache-key")

// sameCacheKey lets a worker's key, which it may have for another engine, pass where none is needed.
func sameCacheKey(offer store.Offer, key string) bool {
	if offer.CacheKey == "" {
		return !offer.Engine.Opaque
	}
	return offer.CacheKey == key
}

// find returns the engine with the run's fingerprint, and the cache keys that it was given.
func (w *worker) find(ctx context.Context, offer store.Offer, fresh bool) (found engine.Engine, cacheKeys []string) {
	w.opening.Lock()
	defer w.opening.Unlock()
	matches := func(e engine.Engine) bool {
		id := e.Identity()
		// The native engine's fingerprint covers bench, which is the difference to point out.
		return id.Fingerprint == offer.Engine.Fingerprint || offer.Bench != w.bench && id.Command == offer.Engine.Command && id.Version == offer.Engine.Version
	}
	if fresh || !slices.ContainsFunc(w.engines, matches) {
		for i, e := range w.config.Engines {
			// One that is being rebuilt does not open. The old one then refuses to measure.
			if opened, err := e.Open(ctx); err == nil {
				w.engines[i] = opened
			}
		}
	}
	for i, e := range w.engines {
		if matches(e) {
			found, cacheKeys = e, append(cacheKeys, w.config.Engines[i].CacheKey)
		}
	}
	return found, cacheKeys
}

func (w *worker) checkHost(ctx context.Context, offer store.Offer) error {
	if offer.Options.Timings <= 1 {
		return nil
	}
	host, err := retried(ctx, w.db, func() (string, error) { return w.db.PinHost(ctx, offer.Run, hostName()) })
	if err == nil && host != hostName() {
		return declined("repeated timings stay on one machine, and this run's are on %s", host)
	}
	return err
}

func (w *worker) inventory() string {
	w.opening.Lock()
	defer w.opening.Unlock()
	var parts []string
	for _, e := range w.engines {
		parts = append(parts, "has "+describe(e.Identity()))
	}
	for _, e := range w.config.Builds {
		parts = append(parts, fmt.Sprintf("builds %q", e.Name))
	}
	return "it " + strings.Join(parts, " and ")
}

func describe(e engine.Identity) string {
	return fmt.Sprintf("%s (%s, fingerprint %.12s)", e.Command, e.Version, e.Fingerprint)
}
