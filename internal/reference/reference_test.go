package main

import (
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/occubench/occubench/internal/testenv"
)

func TestPagesAreCurrent(t *testing.T) {
	const checkout = "../.."
	code, err := loadSource(checkout)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pages {
		current, err := p.render(code)
		if err != nil {
			t.Fatal(err)
		}
		if written := testenv.ReadFile(t, filepath.Join(checkout, p.file)); written != current {
			t.Errorf("%s is stale; run: go generate ./internal/reference\n%s", p.file, udiff.Unified("written", "current", written, current))
		}
	}
}
