package runner

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const (
	plainInterval = 10 * time.Second
	// The pace is that of the recent past, since small files come last and cost more per byte.
	paceWindow   = 15 * time.Second
	workersNamed = 4
	barSteps     = 1000
)

// progress shows how far the measuring has come: as a bar on a terminal, and
// otherwise as occasional lines. It is safe for concurrent use.
type progress struct {
	pairs int // in the corpus

	writing sync.Mutex
	out     io.Writer
	end     func() // nil until start

	mutex       sync.Mutex
	planned     int // pairs, whether or not they need measuring
	found, done load
	marks       []mark
	waiting     bool // for the queue
	workers     []store.WorkerStatus
}

// mark is how much weight was done by some time.
type mark struct {
	time   time.Time
	weight int64
}

// note prints a line, which may hold the words of other machines.
func (p *progress) note(format string, args ...any) {
	p.writing.Lock()
	defer p.writing.Unlock()
	fmt.Fprintln(p.out, reports.Printable(fmt.Sprintf(format, args...)))
}

func (p *progress) start() {
	p.locked(func() { p.marks = []mark{{time.Now(), 0}} })
	p.writing.Lock()
	defer p.writing.Unlock()
	if file, ok := p.out.(*os.File); ok && canShowBar(file) {
		container := mpb.New(mpb.WithOutput(file), mpb.WithWidth(20))
		bar := container.AddBar(barSteps+1, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.status(time.Now()) })))
		stop := every(pollInterval, func() { bar.SetCurrent(int64(p.share() * barSteps)) })
		p.out, p.end = container, func() {
			stop()
			bar.Abort(true)
			container.Wait()
		}
	} else {
		p.end = every(plainInterval, func() { p.note("%s", p.status(time.Now())) })
	}
}

func (p *progress) stop() {
	if p.end != nil {
		p.end()
	}
}

// canShowBar is false also for a terminal without a size, as CI systems make them.
func canShowBar(file *os.File) bool {
	width, height, err := term.GetSize(int(file.Fd()))
	return err == nil && width > 0 && height > 0 && os.Getenv("TERM") != "dumb"
}

func every(interval time.Duration, do func()) (stop func()) {
	stopped := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(interval):
				do()
			}
		}
	})
	return func() {
		close(stopped)
		group.Wait()
	}
}

func (p *progress) locked(do func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	do()
}

func (p *progress) restart() {
	p.locked(func() { p.planned, p.found, p.done, p.marks = 0, load{}, load{}, []mark{{time.Now(), 0}} })
}

func (p *progress) plan(pairs int, found load) {
	p.locked(func() { p.planned, p.found = p.planned+pairs, p.found.plus(found) })
}

func (p *progress) advance(l load, now time.Time) {
	p.locked(func() {
		p.done = p.done.plus(l)
		p.marks = append(p.marks, mark{now, p.done.weight})
		for len(p.marks) > 2 && now.Sub(p.marks[1].time) > paceWindow {
			p.marks = p.marks[1:]
		}
	})
}

func (p *progress) setWaiting(waiting bool)                 { p.locked(func() { p.waiting = waiting }) }
func (p *progress) setWorkers(workers []store.WorkerStatus) { p.locked(func() { p.workers = workers }) }

func (p *progress) standing() (done load, waiting bool) {
	p.locked(func() { done, waiting = p.done, p.waiting })
	return done, waiting
}

// slots counts the files that can be measured at once.
func (p *progress) slots() (slots int) {
	p.locked(func() {
		for _, w := range p.workers {
			slots += w.Slots
		}
	})
	return slots
}

// rate is the weight that is done in a second.
func (p *progress) rate() (rate float64) {
	p.locked(func() { rate = p.rateAt(time.Now()) })
	return rate
}

func (p *progress) rateAt(now time.Time) float64 {
	return float64(p.done.weight-p.marks[0].weight) / max(now.Sub(p.marks[0].time), time.Millisecond).Seconds()
}

// expected takes the part of the corpus that is not yet read to be like the rest.
func (p *progress) expected() load {
	scale := float64(p.pairs) / float64(max(1, p.planned))
	return load{int(scale * float64(p.found.files)), max(1, int64(scale*float64(p.found.weight)))}
}

func (p *progress) share() (share float64) {
	p.locked(func() { share = float64(p.done.weight) / float64(p.expected().weight) })
	return share
}

func (p *progress) status(now time.Time) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	total, about := p.expected(), ""
	if p.planned < p.pairs {
		about = "about "
	}
	text := fmt.Sprintf("measured %d of %s%d, %d%%", p.done.files, about, total.files, 100*p.done.weight/total.weight)
	if rate := p.rateAt(now); rate > 0 && len(p.workers) > 0 {
		left := time.Duration(float64(total.weight-p.done.weight) / rate * float64(time.Second))
		text += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	return text + reports.Printable(nameWorkers(p.workers))
}

// nameWorkers is empty when the run has the work to itself.
func nameWorkers(workers []store.WorkerStatus) string {
	if len(workers) == 0 || len(workers) == 1 && workers[0].Name == ownName {
		return ""
	}
	var names []string
	for _, w := range workers[:min(len(workers), workersNamed)] {
		names = append(names, fmt.Sprintf("%s (%d)", w.Name, w.Slots))
	}
	if more := len(workers) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return "; working: " + strings.Join(names, ", ")
}
