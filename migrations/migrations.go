// Package migrations holds the database schema, as numbered SQL files for goose. It serves bench alone.
package migrations

import (
	"embed"
	"strconv"
	"strings"
)

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS

// Latest returns the number of the last migration, which is the schema's version once all are applied.
func Latest() int {
	// The names start with numbers of one width, and are listed in order. Embedded files cannot fail to be read.
	entries, _ := Files.ReadDir(".")
	digits, _, _ := strings.Cut(entries[len(entries)-1].Name(), "_")
	number, _ := strconv.Atoi(digits)
	return number
}
