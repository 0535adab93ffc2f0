package runner

import "sync"

// ledger tracks which batches are stored. A batch may be worked more than once.
type ledger struct {
	complete chan struct{} // closed when all are stored

	mutex    sync.Mutex
	total    int
	stored   map[int]bool
	active   int
	anyEnded bool // since wasBusy was last called
}

func newLedger(total int) *ledger {
	return &ledger{complete: make(chan struct{}), total: total, stored: map[int]bool{}}
}

func (l *ledger) begin() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.active++
}

func (l *ledger) end(number int, stored bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.active--
	l.anyEnded = true
	if stored && !l.stored[number] {
		if l.stored[number] = true; len(l.stored) == l.total {
			close(l.complete)
		}
	}
}

// wasBusy reports whether any batch has been worked on since the last call.
func (l *ledger) wasBusy() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	busy := l.active > 0 || l.anyEnded
	l.anyEnded = false
	return busy
}
