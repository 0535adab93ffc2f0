// Package examples holds files for users to copy.
package examples

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	workflows, _ := filepath.Glob("workflows/*.yml")
	if len(workflows) == 0 {
		t.Fatal("there is no workflow")
	}
	if out, err := exec.Command("go", append([]string{"tool", "actionlint"}, workflows...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
