package bisect

import (
	"os"
	"testing"

	"github.com/occubench/occubench/internal/config"
)

func TestEarlierBisectionsAreNotTrustedOnceAResponseFileChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{"./llc @flags", "native '--llc=./llc @flags'", "native --llc './llc @flags'"} {
		b := &bisection{Config: Config{Engine: config.Engine{Command: command}}}
		nameWith := func(flags string) string {
			if err := os.WriteFile("flags", []byte(flags), 0o644); err != nil {
				t.Fatal(err)
			}
			name, err := b.runName()
			if err != nil {
				t.Fatal(err)
			}
			return name
		}
		before := nameWith("-O2")
		if nameWith("-O2") != before || nameWith("-O0") == before {
			t.Errorf("the runs of %s are not named after its flags", command)
		}
	}
}
