package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

func saveListings(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error { return nil }
