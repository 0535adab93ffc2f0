package reduce

// llvm-reduce starts a program for each candidate, and takes exit status 0 for "interesting". That
// program is bench again, but it only passes the candidate's path through a socket to the bench that
// started the reduction. There the engines are open already, and the best candidate is kept, so
// nothing is lost however llvm-reduce ends.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/experiment"
)

// AskCommand is the hidden command of bench that calls [Ask].
const AskCommand = "reduce-test"

// socketName is in the folder that llvm-reduce works in, which only its owner can enter.
const socketName = "judge"

const yes = "y"

// Ask reports whether a file shows the loss of the reduction that works in the current folder.
func Ask(path string) (bool, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return false, err
	}
	connection, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socketName})
	if err != nil {
		return false, fmt.Errorf("no reduction is running in this folder: %w", err)
	}
	defer connection.Close()
	if _, err := io.WriteString(connection, path); err != nil {
		return false, err
	}
	if err := connection.CloseWrite(); err != nil {
		return false, err
	}
	answer, err := io.ReadAll(connection)
	return string(answer) == yes, err
}

// candidate is an input that shows the loss.
type candidate struct {
	engine.Input
	instructions int
	base, head   engine.Function
}

func (c candidate) smallerThan(other candidate) bool {
	if c.instructions != other.instructions {
		return c.instructions < other.instructions
	}
	return len(c.Content) < len(other.Content)
}

// judge decides on candidates, and keeps the smallest that shows the loss. It is safe for concurrent use.
type judge struct {
	subject *experiment.Subject
	loss    loss
	// checksLiveness is set for MIR that passes that check to begin with. llvm-reduce drops definitions of
	// subregisters that are still read, and on such MIR llc's scheduler corrupts its own memory.
	checksLiveness bool

	mutex    sync.Mutex
	best     candidate
	verdicts map[[sha256.Size]byte]bool
}

func (j *judge) state() (best candidate, tries int) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.best, len(j.verdicts)
}

// serve answers [Ask] from the folder dir until stop is called. It passes each candidate that
// shows the loss to found, and an error that must end the reduction to fail.
func (j *judge) serve(ctx context.Context, dir string, found func(candidate), fail func(error)) (stop func(), err error) {
	// The address of a socket holds only 107 bytes, so the folder is named through a descriptor.
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName))
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer connection.Close()
				if err := j.answer(ctx, connection, found); err != nil && ctx.Err() == nil {
					fail(err)
				}
			})
		}
	})
	return func() {
		cancel()
		listener.Close()
		running.Wait()
		folder.Close()
	}, nil
}

func (j *judge) answer(ctx context.Context, connection net.Conn, found func(candidate)) error {
	// A read or a write fails only if the asker has been killed, and then nobody waits for the answer.
	path, _ := io.ReadAll(connection)
	content, err := os.ReadFile(string(path))
	if err != nil {
		return nil
	}
	shown, err := j.decide(ctx, content, found)
	if shown {
		io.WriteString(connection, yes)
	}
	return err
}

func (j *judge) decide(ctx context.Context, content []byte, found func(candidate)) (bool, error) {
	key := sha256.Sum256(content)
	j.mutex.Lock()
	shown, known := j.verdicts[key]
	j.mutex.Unlock()
	if known {
		return shown, nil
	}
	c, shown, err := j.measure(ctx, content)
	if err != nil {
		return false, err
	}
	j.mutex.Lock()
	j.verdicts[key] = shown
	if shown && c.smallerThan(j.best) {
		j.best = c
	}
	j.mutex.Unlock()
	if shown {
		found(c)
	}
	return shown, nil
}

// measure leaves it to the engines to refuse what is not valid.
func (j *judge) measure(ctx context.Context, content []byte) (c candidate, shown bool, err error) {
	s := j.subject
	c.Input = s.Input
	c.Content = content
	c.head, err = s.Head.Measure(ctx, c.Input, s.Function)
	if err != nil || !j.loss.admits(c.head) {
		return c, false, err
	}
	c.base, err = s.Base.Measure(ctx, c.Input, s.Function)
	if err != nil || !j.loss.shownBy(c.base, c.head) {
		return c, false, err
	}
	if j.checksLiveness {
		isValid, err := s.Base.Engine.VerifiesLiveness(ctx, c.Input, s.Base.Options)
		if !isValid {
			return c, false, err
		}
	}
	c.instructions = instructionsIn(c.Input)
	return c, true, nil
}
