// Reference writes the pages of the manual that list keys: those of bench.toml, and those of the JSON that bench
// prints. It reads them from the structs that are decoded and encoded, so a page cannot fall behind the code.
//
// A field's comment becomes the meaning of its key. The first paragraph of a struct's comment is for developers,
// and the rest opens its section. Both are Markdown, with links that lead from the folder docs.
package main

import (
	"log"
	"os"
	"path/filepath"
)

//go:generate go run . ../..

// page is one file of the manual.
type page struct {
	file, title, opening string
	tag                  string // the struct tag that names the keys
	sections             []section
}

// section lists the keys of one struct.
type section struct{ heading, folder, typeName string }

var pages = []page{
	{
		file: "docs/config.md", title: "bench.toml", tag: "toml",
		opening: "With a `bench.toml` in the working folder, `bench run`, `bench pr` and `bench nightly` need no arguments.\n" +
			"`--config FILE` or `BENCH_CONFIG` names another file. A [flag](commands.md) always overrides the file.",
		sections: []section{
			{"At the top", "internal/config", "document"},
			{"`[corpora.NAME]`", "internal/config", "corpusTable"},
			{"`[engines.NAME]`", "internal/config", "engineTable"},
			{"`[gates]`", "internal/config", "gatesTable"},
			{"`[[ignore]]`", "internal/config", "ignoreTable"},
			{"`[[limit]]`", "internal/config", "limitTable"},
			{"`[[launch]]`", "internal/config", "launchTable"},
			{"`[check]`", "internal/config", "checkTable"},
			{"`[nightly]`", "internal/config", "nightlyTable"},
		},
	},
	{
		file: "docs/fields.md", title: "Output fields", tag: "json",
		opening: "These are the keys that each command prints with `--format json`. `a.b` is the key `b` of the object `a`, or of each\n" +
			"object in the list `a`. [Formats](formats.md) has the rows of `show` and `inspect`, and the rules for CSV.",
		sections: []section{
			{"compare", "reports", "comparisonJSON"},
			{"diff with several heads", "reports", "rankingJSON"},
			{"runs", "reports", "runJSON"},
			{"accept", "reports", "acceptanceJSON"},
			{"trend", "reports", "trendJSON"},
			{"regressions", "reports", "regressionsJSON"},
			{"bisect", "reports", "bisectionJSON"},
			{"occupancy", "reports", "occupancyReport"},
			{"explain", "reports", "explanationJSON"},
			{"reduce", "reports", "reductionJSON"},
			{"headroom", "reports", "headroomJSON"},
			{"check", "reports", "checkJSON"},
			{"lower", "reports", "fileJSON"},
			{"pressure", "reports", "pressureJSON"},
			{"verify", "reports", "proofsJSON"},
			{"The webhook", "internal/nightly", "message"},
		},
	},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: reference CHECKOUT")
	}
	checkout := os.Args[1]
	code, err := loadSource(checkout)
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range pages {
		text, err := p.render(code)
		if err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(checkout, p.file), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
