package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// The SQLSTATE codes that some statements expect.
const (
	readOnlyTransaction   = "25006"
	insufficientPrivilege = "42501"
	undefinedTable        = "42P01"
	lockNotAvailable      = "55P03"
)

// refusalAmong returns the server's error if it has one of these codes, or else nil.
func refusalAmong(err error, codes ...string) *pgconn.PgError {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains(codes, refusal.Code) {
		return refusal
	}
	return nil
}

// explainRefusal says what a lack of rights means to someone who tried to store a run.
func explainRefusal(err error) error {
	if refusalAmong(err, insufficientPrivilege) == nil {
		return err
	}
	return fmt.Errorf("%w; a reader's role stores nothing, and a pull-request role only runs for a pull request (--pr), "+
		"under a name that no other kind of run has", err)
}
