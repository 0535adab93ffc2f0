package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// useEngine measures with an engine, whose results are cached under its key.
type useEngine func(e engine.Engine, engineKey string) error

// withEngine finds or builds the run's engine: one of ours that has the run's
// [record.EngineKey]. With fresh, it does not trust one that is open.
func (w *worker) withEngine(ctx context.Context, offer store.Offer, fresh bool, use useEngine) error {
	candidates := w.candidates(ctx, offer, fresh)
	match := slices.IndexFunc(candidates, func(e LocalEngine) bool { return e.hasKey(offer.EngineKey) })
	b := w.builders[offer.Buildable]
	switch {
	case len(candidates) == 0 && b == nil:
		return refusal{store.Unsuited, w.inventory()}
	case offer.Bench != w.bench:
		return declined("it has the engine, but another build of bench (%.12s, not %.12s); copy the run's executable to it", w.bench, offer.Bench)
	case match >= 0:
		return use(candidates[match].Engine, offer.EngineKey)
	case b != nil:
		return b.with(ctx, offer, func() { w.report(offer.Run, store.Building, "") }, use)
	}
	return errOtherKey
}

var errOtherKey = declined("it has the engine, but not the run's --cache-key, or for a wrapper not the run's revision")

// hasKey reports whether the engine has a run's key. A worker's --cache-key may be meant for
// another of its engines, so it is also tried without, which only a real llc can pass.
func (e LocalEngine) hasKey(want string) bool {
	run := record.Run{Engine: e.Identity(), Revision: e.Revision}
	keyless := e.Origin
	keyless.CacheKey = ""
	return want != "" && (record.EngineKey(run, e.Origin) == want || record.EngineKey(run, keyless) == want)
}

// candidates returns the engines that look like the run's. It first opens all of them again
// if it has none, and always for a wrapper, which does not notice when it has been rebuilt.
func (w *worker) candidates(ctx context.Context, offer store.Offer, fresh bool) []LocalEngine {
	w.opening.Lock()
	defer w.opening.Unlock()
	resembles := func(e LocalEngine) bool {
		id := e.Identity()
		// The native engine's fingerprint covers bench, which is the difference to point out.
		onlyBenchDiffers := offer.Bench != w.bench && id.Command == offer.Engine.Command && id.Version == offer.Engine.Version
		return id.Fingerprint == offer.Engine.Fingerprint || onlyBenchDiffers
	}
	if fresh || offer.Engine.Opaque || !slices.ContainsFunc(w.engines, resembles) {
		w.reopen(ctx)
	}
	return slices.DeleteFunc(slices.Clone(w.engines), func(e LocalEngine) bool { return !resembles(e) })
}

// reopen fingerprints the worker's engines again. One that is being rebuilt does not open, and
// the old one stays: a real llc then refuses to measure, and a wrapper is no longer vouched for.
func (w *worker) reopen(ctx context.Context) {
	for i, open := range w.config.Engines {
		opened, err := open(ctx)
		switch {
		case err == nil:
			w.engines[i] = opened
		case w.engines[i].Identity().Opaque:
			w.engines[i].Origin = record.Origin{}
		}
	}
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
