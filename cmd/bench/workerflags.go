package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/runner"
)

// addWorkerFlags declares who does a run's work, and whether it may be resumed.
func addWorkerFlags(cmd *cobra.Command, c *runner.Config) {
	flags := cmd.Flags()
	flags.BoolVar(&c.WorkersOnly, "workers-only", false, "leave all measuring to 'bench worker' processes; the engine is still needed here, for its fingerprint")
	addFlag(cmd, &c.WorkerWait, "worker-wait", runner.DefaultWorkerWait.String(), "give up when no worker has worked for this `TIME`", parseWait)
	flags.BoolVar(&c.NoResume, "no-resume", false, "start a new run, even if the same command was interrupted")
}

func parseWait(text string) (time.Duration, error) {
	wait, err := config.ParseTimeout(text)
	if err == nil && wait == 0 {
		err = errors.New("give a time above zero, such as 90s or 12h")
	}
	return wait, err
}
