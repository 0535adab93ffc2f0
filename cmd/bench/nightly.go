package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/nightly"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(historyGroup, (*app).nightlyCommand) }

// nightlyFlags holds the flags of its command.
type nightlyFlags struct {
	nightly.Config
	measurement measurement
	judgement   judgement
	engine      string
}

func (a *app) nightlyCommand() *cobra.Command {
	var f nightlyFlags
	cmd := &cobra.Command{
		Use:   "nightly",
		Short: "Build, measure and judge the newest revision of an engine",
		Long: `Fetch the engine of bench.toml, build its newest commit in a work tree of bench's own, measure every
corpus (for the engine built, where the build left it), compare with the night before and with the
pinned release, write the reports, and tell the webhook of new regressions. It is safe to run twice,
and after a crash it goes on where it was.

The night before is the last whole run that a nightly made, or else any of the series. The release
is measured outside the series, as ENGINE@RELEASE. A regression against it fails every night until
it recovers or is accepted. As CSV or JSON, standard output has only the first report.
Exit status: 0 fine, as is a whole first night; 1 a regression against either, or a broken limit;
2 a step failed or there is no verdict, as when the commit does not build.`,
		Example: "  bench nightly\n  bench nightly --revision main~500   # fill in the past",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.configureNight(&f); err != nil {
				return err
			}
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				a.published = true // from here on the night looks after its own reports
				f.Measure = func(ctx context.Context, e engine.Engine, p runner.Plan) (runner.Summary, error) {
					return a.measure(ctx, db, e, p)
				}
				return a.printNight(nightly.Run(cmd.Context(), db, f.Config))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.engine, "engine", "", "the engine's `NAME` in bench.toml, if it has several")
	flags.StringVar(&f.Revision, "revision", "", "measure this `COMMIT` instead of the newest")
	flags.BoolVar(&f.Force, "force", false, "measure the commit and the release even if that has been done, as after a change to a tool that the build uses")
	flags.StringVar(&f.Reports, "reports", "", "the `DIR` for reports (default as in bench.toml, else reports under $BENCH_HOME)")
	f.measurement.addFlags(cmd)
	addVaryFlag(cmd, &f.measurement.Run.Vary)
	addWorkerFlags(cmd, &f.measurement.Config)
	f.judgement.addGateFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) configureNight(f *nightlyFlags) error {
	file, err := a.config()
	if err != nil {
		return err
	}
	if file.Path == "" {
		return errors.New("there is no bench.toml here to say what to build and measure; see docs/nightly.md, or give --config")
	}
	if f.Home, err = homeDir(); err != nil {
		return err
	}
	f.Reports = reportsFolder(f.Reports, file, f.Home)
	f.Link, f.Progress = file.Nightly.Link, a.stderr
	if f.Engine, err = file.Engine(f.engine); err != nil {
		return err
	}
	f.measurement.Built = engine.IsBuilt(f.Engine.Command)
	f.measurement.Unbuilt = f.measurement.Built
	if f.Plans, err = a.plans(f.measurement, file, nil); err != nil {
		return err
	}
	if name := file.Nightly.WebhookEnv; name != "" {
		f.Webhook = os.Getenv(name)
		if nightly.CheckWebhook(f.Webhook) != nil {
			return fmt.Errorf("the variable that webhook_env names in %s must hold the webhook's http or https URL", file.Path)
		}
	}
	if err := a.configure(&f.judgement); err != nil {
		return err
	}
	f.Gates = f.judgement.Options
	file.MinCoverage = f.Gates.MinCoverage // so that history takes the same nights for whole as the reports do
	f.Settings, err = a.settings()
	return err
}

func (a *app) printNight(outcome nightly.Outcome, failure error) error {
	var why error
	shown := false
	for i, r := range outcome.Reports() {
		// Two documents in a row would be neither CSV nor JSON. The folder of reports has both.
		if i == 0 || a.format != reports.CSV && a.format != reports.JSON {
			if i > 0 {
				fmt.Fprintln(a.stdout)
			}
			failure = errors.Join(failure, a.publish(*r, judgement{}))
		}
		failure = errors.Join(failure, r.Problem)
		if r.Problem == nil {
			why = errors.Join(why, r.Err())
		}
		shown = shown || r.Verdict().Outcome() == verdict.Fail
	}
	if !shown && outcome.Opened > 0 {
		a.note("Regressions that opened tonight, though no report shows them: %d; see bench regressions", outcome.Opened)
	}
	if failure != nil {
		return errors.Join(failure, why)
	}
	return conclude(outcome.Judged(), why)
}

// withdrawNight is for a nightly that failed before it could start. Its flags or bench.toml may be what is broken.
func (a *app) withdrawNight(args []string, why error) error {
	last := func(flag string) string {
		values := append([]string{""}, flagValues(args, flag)...)
		return values[len(values)-1]
	}
	a.configPath = cmp.Or(a.configPath, last("config"))
	file, err := a.config()
	if err != nil {
		file = config.Default()
	}
	home, _ := homeDir()
	c := nightly.Config{Revision: last("revision"), Reports: reportsFolder(last("reports"), file, home), Progress: io.Discard}
	c.Engine.Name = last("engine")
	if chosen, err := file.Engine(c.Engine.Name); err == nil && chosen.Name != "" {
		c.Engine = chosen
	}
	return c.WithdrawIfAny(why)
}

func reportsFolder(flag string, file *config.File, home string) string {
	return cmp.Or(flag, file.Nightly.Reports, filepath.Join(home, "reports"))
}
