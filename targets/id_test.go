package targets

import "testing"

func TestTargetIDs(t *testing.T) {
	target, err := Lookup("GFX90A:xnack-:sramecc+")
	if err != nil || target.ID() != "gfx90a:sramecc+:xnack-" || target.Name() != "gfx90a" || target.AGPRs() != UnifiedAGPRs {
		t.Errorf("got %q and %q, %v", target.ID(), target.Name(), err)
	}
	for _, id := range []string{"gfx90a:", "gfx90a:xnack", "gfx90a:cumode+", "gfx90a:xnack+:xnack-", "gfx9z:xnack-"} {
		if _, err := Lookup(id); err == nil {
			t.Errorf("%s was taken", id)
		}
	}
}

func TestSelects(t *testing.T) {
	for _, c := range []struct {
		pattern, id string
		want        bool
	}{
		{"gfx90a", "gfx90a", true},
		{"gfx90a", "gfx90a:xnack-", true},
		{"gfx90a:xnack-", "gfx90a:xnack-", true},
		{"gfx90a:xnack-", "gfx90a:sramecc+:xnack-", true},
		{"fiji", "gfx803", true},
		{"gfx90a:xnack-", "gfx90a:xnack+", false},
		{"gfx90a:xnack-", "gfx90a", false},
		{"gfx90", "gfx90a", false},
		{"gfx908", "gfx90a:xnack-", false},
	} {
		if got := Selects(c.pattern, c.id); got != c.want {
			t.Errorf("Selects(%q, %q) = %t", c.pattern, c.id, got)
		}
	}
}
