// Package examples holds files for users to copy.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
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

// scriptsOf returns what the steps of a workflow run, in order.
func scriptsOf(t *testing.T, name string) (scripts []string) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(testenv.ReadFile(t, filepath.Join("workflows", name))), &workflow); err != nil {
		t.Fatal(err)
	}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			scripts = append(scripts, step.Run)
		}
	}
	return scripts
}

func TestAPullRequestIsJudgedByTheRulesOfItsBase(t *testing.T) {
	judging := regexp.MustCompile(`(?m)^(exec )?bench (pr|diff|comment) .*`)
	for _, name := range []string{"pull-request.yml", "fork.yml", "hip-library.yml"} {
		scripts := scriptsOf(t, name)
		taking := slices.IndexFunc(scripts, func(script string) bool { return strings.Contains(script, "> bench.base.toml") })
		judge := slices.IndexFunc(scripts, judging.MatchString)
		if taking < 0 || judge < taking || !strings.Contains(judging.FindString(scripts[judge]), "--config bench.base.toml") {
			t.Fatalf("%s does not judge by the base's rules", name)
		}
		for _, rules := range []string{"gates.function.occupancy = 0\n", ""} {
			repo := testgit.New(t)
			if rules != "" {
				repo.Write("bench.toml", rules)
			}
			repo.Save("The base")
			repo.Write("bench.toml", "gates.function.occupancy = \"off\"\n")
			step := exec.Command("bash", "-ec", scripts[taking])
			step.Dir, step.Env = repo.Path(), append(os.Environ(), "GITHUB_SHA="+repo.Save("Turn the gate off"))
			if out, err := step.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", name, err, out)
			}
			if got := testenv.ReadFile(t, repo.Path("bench.base.toml")); got != rules {
				t.Errorf("%s judges by %q, want %q", name, got, rules)
			}
		}
	}
}
