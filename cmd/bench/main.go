// Command bench tells AMDGPU compiler engineers what a change did to occupancy,
// spills and rematerialization, function by function, and keeps the history.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
)

func main() {
	process.Conceal()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends us at once
	// A closed pipe, as under head, must not end us before the database is closed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	process.Withhold("GITHUB_TOKEN", "BENCH_DB", "PGPASSWORD", "PGSSLPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY")
	a := &app{stdout: stdout, stderr: stderr}
	root := rootCommand(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	files := reportFilesIn(root, args)
	err := withdraw(files, review.ErrUnfinished)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	status := exitStatus(err)
	if status == exitError && !a.published {
		err = errors.Join(err, withdraw(files, err))
		if cmd, _, _ := root.Find(args); cmd.Name() == "nightly" {
			err = errors.Join(err, a.withdrawNight(args, err))
		}
	}
	switch {
	case status != exitError, errors.Is(err, syscall.EPIPE):
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "bench: interrupted")
	default:
		fmt.Fprint(stderr, "bench: ")
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(stderr, reports.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		}
	}
	return status
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "bench",
		Short: "Find what a compiler change did to AMDGPU occupancy, spills and remats",
		Long: `bench runs kernels through a compiler, stores each function's figures in PostgreSQL,
and says what changed between two runs. Start with 'bench demo'.

Exit status: 0 fine, 1 a regression was found, 2 the command could not do its job.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.databaseURL, "db", "", "PostgreSQL `URL` (default $BENCH_DB, else a private cluster under $BENCH_HOME)")
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "the settings `FILE` (default $BENCH_CONFIG, else ./bench.toml if there is one)")
	root.PersistentPreRun = func(*cobra.Command, []string) { a.withholdSecrets() }
	a.addCommands(root)
	return root
}
