package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/reports"
)

func init() { register(upkeepGroup, (*app).exportCommand) }

const lntSchemaFormat reports.ExportFormat = "lnt-schema"

func (a *app) exportCommand() *cobra.Command {
	var (
		opts           reports.ExportOptions
		selection      rowSelection
		output, schema string
	)
	cmd := &cobra.Command{
		Use:   "export RUN [--format F] [-o FILE]",
		Short: "Write a run as CSV or JSON, or for LNT or shader-db",
		Long: `Write a finished run for another program. 'bench import' reads the CSV back. LNT's and shader-db's
formats hold only numbers; standard error says what they leave out.`,
		Example: `  bench export nightly -o nightly.csv
  bench export nightly --format shader-db -o after.txt
  bench export nightly --format lnt -o report.json --schema occubench.yaml
  bench export --format lnt-schema`,
		Args: func(cmd *cobra.Command, args []string) error {
			if opts.Format == lntSchemaFormat {
				return arguments(0, 1)(cmd, args)
			}
			return arguments(1, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.Format != reports.ExportLNT && schema+opts.Order+opts.Machine != "" {
				return errors.New("--schema, --order and --machine go with --format lnt")
			}
			if opts.Format == lntSchemaFormat {
				return a.exportSchema(output)
			}
			if schema != "" && (schema == output || schema == "-" && output == "") {
				return errors.New("the report and its schema need a file each")
			}
			results, err := a.selectRows(cmd.Context(), args[0], selection)
			if err != nil {
				return err
			}
			var exported bytes.Buffer
			omissions, err := reports.Export(&exported, results, opts)
			if err != nil {
				return err
			}
			for _, omission := range omissions {
				a.note("warning: %s", omission)
			}
			if err := a.writeExport(output, exported.Bytes()); err != nil || schema == "" {
				return err
			}
			return a.exportSchema(schema)
		},
	}
	flags := cmd.Flags()
	addFlag(cmd, &opts.Format, "format", string(reports.ExportCSV), "`FORMAT`: csv, json, lnt, lnt-schema or shader-db", parseExportFormat)
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&schema, "schema", "", "also write LNT's test suite to `FILE`")
	flags.StringVar(&opts.Order, "order", "", "the `NUMBER` that LNT sorts the run by (default its commit count, else a numeric revision)")
	flags.StringVar(&opts.Machine, "machine", "", "the `NAME` of LNT's machine (default SERIES.CORPUS.DEPTH)")
	selection.addFlags(cmd)
	return cmd
}

func parseExportFormat(name string) (reports.ExportFormat, error) {
	format := reports.ExportFormat(strings.ToLower(name))
	if !slices.Contains([]reports.ExportFormat{reports.ExportCSV, reports.ExportJSON, reports.ExportLNT, lntSchemaFormat, reports.ExportShaderDB}, format) {
		return "", errors.New("use csv, json, lnt, lnt-schema or shader-db; 'bench show' prints tables")
	}
	return format, nil
}

func (a *app) exportSchema(path string) error {
	var schema bytes.Buffer
	if err := reports.WriteLNTSchema(&schema); err != nil {
		return err
	}
	return a.writeExport(path, schema.Bytes())
}

// writeExport never leaves a part of a file under the final name, where it could be imported as a whole run.
func (a *app) writeExport(path string, content []byte) (err error) {
	if path == "" || path == "-" {
		_, err = a.stdout.Write(content)
		return err
	}
	if info, statErr := os.Lstat(path); statErr == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, content, 0o666) // a link, a pipe or a device must not be replaced
	} else {
		err = disk.WriteWhole(path, content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, errors.Unwrap(err))
	}
	return nil
}
