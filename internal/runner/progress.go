package runner

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const plainInterval = 10 * time.Second

// progress shows how far the measuring has come: as a bar on a terminal, and
// otherwise as occasional lines.
type progress struct {
	start       time.Time
	totalFiles  int
	totalWeight int64
	bar         *mpb.Bar // nil without a terminal
	stop        func()

	mutex  sync.Mutex
	files  int
	weight int64
}

func startProgress(out io.Writer, tasks []task) *progress {
	p := &progress{start: time.Now(), totalFiles: len(tasks), totalWeight: totalWeight(tasks)}
	if file, ok := out.(*os.File); ok && canShowBar(file) {
		p.showBar(file)
	} else {
		p.showLines(out)
	}
	return p
}

// canShowBar is false also for a terminal without a size, as CI systems make them.
func canShowBar(file *os.File) bool {
	width, height, err := term.GetSize(int(file.Fd()))
	return err == nil && width > 0 && height > 0 && os.Getenv("TERM") != "dumb"
}

func (p *progress) showBar(terminal *os.File) {
	container := mpb.New(mpb.WithOutput(terminal), mpb.WithWidth(40))
	p.bar = container.AddBar(p.totalWeight, mpb.BarRemoveOnComplete(),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.status(time.Since(p.start)) })))
	p.stop = func() {
		p.bar.Abort(true)
		container.Wait()
	}
}

func (p *progress) showLines(out io.Writer) {
	stopped := make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(plainInterval):
				fmt.Fprintln(out, p.status(time.Since(p.start)))
			}
		}
	})
	p.stop = func() {
		close(stopped)
		printer.Wait()
	}
}

func (p *progress) advance(t task) {
	p.mutex.Lock()
	// A job that runs twice must not push the count past the end.
	p.files, p.weight = min(p.files+1, p.totalFiles), min(p.weight+t.Weight, p.totalWeight)
	p.mutex.Unlock()
	if p.bar != nil {
		p.bar.IncrInt64(t.Weight)
	}
}

func (p *progress) status(elapsed time.Duration) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	text := fmt.Sprintf("measured %d of %d, %d%%", p.files, p.totalFiles, 100*p.weight/p.totalWeight)
	if p.weight == 0 {
		return text
	}
	left := time.Duration(float64(elapsed) * float64(p.totalWeight-p.weight) / float64(p.weight))
	return fmt.Sprintf("%s, about %s left", text, left.Round(time.Second))
}
