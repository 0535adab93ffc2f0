package main

import (
	"cmp"
	"errors"

	"github.com/occubench/occubench/internal/verdict"
)

// A command ends with nil if it did its job, with the result of [conclude] if its job
// was to judge, and with any other error if it could not do its job.

// errFinding ends a command that has printed a regression or a violation.
var errFinding = errors.New("something was found")

// conclude turns an outcome into what a command ends with. why is the reason for an outcome that cannot tell.
func conclude(outcome verdict.Outcome, why error) error {
	switch outcome {
	case verdict.Pass:
		return nil
	case verdict.Fail:
		return errFinding
	}
	return cmp.Or(why, errors.New("there is no verdict"))
}

const (
	exitFine    = 0
	exitFinding = 1
	exitError   = 2
)

// exitStatus is the one place where the end of a command becomes a number.
func exitStatus(err error) int {
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, errFinding):
		return exitFinding
	}
	return exitError
}
