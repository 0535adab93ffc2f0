package bisect

import (
	"os"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/launch"
)

func TestEarlierBisectionsAreNotTrustedOnceAResponseFileChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{"./llc @flags", "native '--llc=./llc @flags'", "native --llc './llc @flags'"} {
		b := &bisection{Config: Config{Engine: config.Engine{Command: command}}}
		nameWith := func(flags string) string {
			if err := os.WriteFile("flags", []byte(flags), 0o644); err != nil {
				t.Fatal(err)
			}
			return b.runName()
		}
		before := nameWith("-O2")
		if nameWith("-O2") != before || nameWith("-O0") == before {
			t.Errorf("the runs of %s are not named after its flags", command)
		}
	}
}

func TestEarlierBisectionsOfBuiltCodeAreNotTrustedUnderOtherLaunches(t *testing.T) {
	b := &bisection{}
	b.Head.Engine.Command = engine.BuiltCommand
	before := b.runName()
	b.Launches = launch.Rules{{Launch: engine.Launch{Workgroup: 256}}}
	if b.runName() == before {
		t.Error("the runs are not named after the launches")
	}
}
