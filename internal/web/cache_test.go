package web

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestCacheSharesAndBoundsLoads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, finish := newCache(), make(chan struct{})
		var loads atomic.Int32
		const keys = 5
		for i := range 3 * keys {
			go func() {
				got, err := cached(t.Context(), c, fmt.Sprint(i%keys), func() (int, int, error) {
					loads.Add(1)
					<-finish
					return i % keys, 1, nil
				})
				if err != nil || got != i%keys {
					t.Errorf("key %d gave %d and %v", i%keys, got, err)
				}
			}()
		}
		if synctest.Wait(); loads.Load() != mostLoads {
			t.Errorf("%d loads at once", loads.Load())
		}
		gone, leave := context.WithCancel(t.Context())
		leave()
		if _, err := cached[int](gone, c, "another", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a reader who left got %v", err)
		}
		close(finish)
		if synctest.Wait(); loads.Load() != keys {
			t.Errorf("%d loads in all", loads.Load())
		}
	})
}

func TestCacheDropsTheLeastRecentAndKeepsNoFailure(t *testing.T) {
	c, loaded := newCache(), ""
	for _, key := range []string{"a", "b", "a", "c", "a", "b", "!", "!"} {
		_, _ = cached(t.Context(), c, key, func() (_ string, _ int, err error) {
			if loaded += key; key == "!" {
				err = errors.New("failed")
			}
			return key, mostCachedRows / 2, err
		})
	}
	if loaded != "abcb!!" {
		t.Errorf("loaded %s", loaded)
	}
}
