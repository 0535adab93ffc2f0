package runner

// Times from two machines cannot be compared, and a mix of them would show in a trend as a step.
// So all times of a run are from one host, which its plan names.
//
// That is the run's own host, unless the user asked for times and left all work to workers. Then
// it is the first worker's. Other hosts measure without timing, or if the timings are repeated,
// and so are the point of the run, decline it.

import (
	"context"

	"github.com/occubench/occubench/store"
)

// timesOnOwnHost reports whether the run's host claims the timings before any worker can.
func (c Config) timesOnOwnHost() bool {
	askedFor := c.Options.Timings > 1 || !c.TimeOnlyIfFree
	return !c.WorkersOnly || !askedFor
}

// forThisHost claims a run's timings unless another host has them, and returns what to do here.
func forThisHost(ctx context.Context, db *store.Member, offer store.Offer) (store.Offer, error) {
	if offer.Options.Timings == 0 {
		return offer, nil
	}
	host, err := retried(ctx, db, func() (string, error) { return db.PinHost(ctx, offer.Run, hostName()) })
	if err != nil || host == hostName() {
		return offer, err
	}
	if offer.Options.Timings > 1 {
		return offer, declined("repeated timings stay on one machine, and this run's are on %s", host)
	}
	offer.Options.Timings = 0
	return offer, nil
}
