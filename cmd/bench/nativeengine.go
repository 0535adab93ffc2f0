package main

import (
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/engines"
)

func init() { register(standaloneGroup, (*app).nativeEngineCommand) }

func (a *app) nativeEngineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    engines.ServeCommand + " REQUEST",
		Short:  "Act as an engine for another build of bench",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE:   func(cmd *cobra.Command, args []string) error { return engines.Serve(cmd.Context(), args[0], a.stdout) },
	}
}
