// Package migrations holds the database schema, as numbered SQL files for goose. It serves bench alone.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
