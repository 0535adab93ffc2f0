package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

func init() { register(standaloneGroup, (*app).occupancyCommand) }

func (a *app) occupancyCommand() *cobra.Command {
	var target targets.Target
	var usage targets.Usage
	var wave, workgroup int
	var cuMode, noTrapHandler bool
	cmd := &cobra.Command{
		Use:     "occupancy --target T",
		Short:   "Work out a kernel's occupancy, and what one more wave takes",
		Example: "  bench occupancy --target gfx90a --vgprs 70 --lds 16384 --workgroup 256",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			if wave != 0 {
				if target, err = target.WithWave(wave); err != nil {
					return err
				}
			}
			if cuMode {
				target, _ = target.WithFeatures("+cumode") // only wave sizes can be refused
				if !target.CUMode() {
					return fmt.Errorf("%s has no CU mode", target.Name())
				}
			}
			target = target.WithHSA(!noTrapHandler)
			usage.Workgroup = targets.Range{Min: workgroup, Max: workgroup}
			if err := target.Validate(usage); err != nil {
				return err
			}
			return reports.WriteOccupancy(a.stdout, a.format, target, usage)
		},
	}
	addTargetFlag(cmd, &target)
	flags := cmd.Flags()
	addFlag(cmd, &wave, "wave", "", "`N` lanes in a wave, 32 or 64 (default the processor's)", config.ParsePositive)
	flags.IntVar(&usage.VGPRs, "vgprs", 0, "`N` VGPRs")
	flags.IntVar(&usage.AGPRs, "agprs", 0, "`N` AGPRs")
	flags.IntVar(&usage.SGPRs, "sgprs", 0, "`N` SGPRs, including VCC and the other extras")
	flags.IntVar(&usage.LDS, "lds", 0, "`BYTES` of static LDS per workgroup")
	flags.IntVar(&usage.Launch.LDS, "dynamic-lds", 0, "`BYTES` of LDS per workgroup that the launch asks for")
	flags.BoolVar(&cuMode, "cumode", false, "confine a workgroup to one CU, as -mattr=+cumode does")
	flags.BoolVar(&noTrapHandler, "no-trap-handler", false, "keep no SGPRs for amdhsa's trap handler, as under PAL and Mesa")
	addFlag(cmd, &workgroup, "workgroup", "", "exactly `N` work-items in a workgroup (default 1 to 1024, as for a kernel without attributes)", config.ParsePositive)
	a.addFormatFlag(cmd)
	return cmd
}
