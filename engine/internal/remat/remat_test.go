package remat

import (
	"testing"

	"github.com/occubench/occubench/engine/internal/pass/passtest"
)

func TestTranscripts(t *testing.T) { passtest.Run(t, passtest.Passes{"remat": Run}) }
