package record

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

var (
	plainLLC = engine.Identity{Fingerprint: "f"}
	wrapper  = engine.Identity{Fingerprint: "f", Opaque: true}
	first    = Source{Commit: strings.Repeat("a", 40)}
	second   = Source{Commit: strings.Repeat("b", 40)}
	dirty    = Source{Commit: first.Commit, Dirty: true}
)

func TestAFixedCacheKeyDoesNotJoinWrappersThatMayDiffer(t *testing.T) {
	seen := map[string]string{}
	for name, c := range map[string]struct {
		run    Run
		origin Origin
	}{
		"no label":         {},
		"a commit":         {run: Run{Source: first}},
		"the next commit":  {run: Run{Source: second}},
		"a named commit":   {run: Run{Source: first, Revision: "debug"}},
		"a revision":       {run: Run{Revision: "1"}},
		"the next one":     {run: Run{Revision: "2"}},
		"a built commit":   {Run{Source: first}, Origin{Recipe: "make"}},
		"the next built":   {Run{Source: second}, Origin{Recipe: "make"}},
		"another recipe":   {Run{Source: first}, Origin{Recipe: "ninja"}},
		"a base":           {origin: Origin{Side: "base"}},
		"a head":           {origin: Origin{Side: "head"}},
		"a head, a commit": {origin: Origin{Side: "head", Checkout: first}},
		"a head, the next": {origin: Origin{Side: "head", Checkout: second}},
	} {
		c.origin.CacheKey = "fixed"
		c.run.Engine = wrapper
		key := EngineKey(c.run, c.origin)
		if key == "" || seen[key] != "" {
			t.Errorf("%s has the key %q, as has %q", name, key, seen[key])
		}
		seen[key] = name

		c.run.Engine = plainLLC
		if EngineKey(c.run, c.origin) != EngineKey(Run{Engine: plainLLC}, Origin{CacheKey: "fixed"}) {
			t.Errorf("with %s, an unchanged llc is another engine", name)
		}
	}
}

func TestUnknownEnginesHaveNoKey(t *testing.T) {
	keyed := Origin{CacheKey: "k"}
	for name, key := range map[string]string{
		"an imported run":                   EngineKey(Run{}, keyed),
		"a wrapper without a cache key":     EngineKey(Run{Engine: wrapper, Source: first}, Origin{}),
		"a dirty tree":                      EngineKey(Run{Engine: wrapper, Source: dirty}, keyed),
		"a dirty checkout":                  EngineKey(Run{Engine: wrapper}, Origin{CacheKey: "k", Checkout: dirty}),
		"a series without a revision":       EngineKey(Run{Engine: wrapper, Series: "s"}, keyed),
		"a pull request without a revision": EngineKey(Run{Engine: wrapper, PR: 1}, keyed),
	} {
		if key != "" {
			t.Errorf("%s has a key", name)
		}
	}
}

func TestAWorkerCanHaveTheRunsKey(t *testing.T) {
	run := Run{Engine: wrapper, Series: "s", Source: first, Revision: first.Commit}
	for name, c := range map[string]struct {
		revision string
		origin   Origin
	}{
		"by its checkout":          {"", Origin{CacheKey: "k", Checkout: first}},
		"by its revision":          {first.Commit, Origin{CacheKey: "k"}},
		"by the commit as the key": {"", Origin{CacheKey: first.Commit[:12]}},
	} {
		if EngineKey(Run{Engine: wrapper, Revision: c.revision}, c.origin) != EngineKey(run, Origin{CacheKey: c.origin.CacheKey}) {
			t.Errorf("not %s", name)
		}
	}
}

func TestSameEngine(t *testing.T) {
	for _, c := range []struct {
		a, b Run
		want bool
	}{
		{Run{Engine: plainLLC, Source: first}, Run{Engine: plainLLC, Source: dirty}, true},
		{Run{ID: 1, Engine: wrapper}, Run{ID: 1, Engine: wrapper}, true},
		{Run{Engine: plainLLC}, Run{Engine: engine.Identity{Fingerprint: "g"}}, false},
		{Run{Engine: wrapper}, Run{Engine: wrapper}, false},
		{Run{Engine: plainLLC}, Run{Engine: wrapper}, false},
		{Run{}, Run{}, false},
	} {
		if SameEngine(c.a, c.b) != c.want {
			t.Errorf("SameEngine(%+v, %+v) is not %t", c.a, c.b, c.want)
		}
	}
}
