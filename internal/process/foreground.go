package process

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Foreground runs an interactive program to its end. Ctrl-C, which the terminal sends to the
// program too, is left to it, and does not end this process. Other requests to end are passed on.
func Foreground(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			if received != os.Interrupt {
				_ = cmd.Process.Signal(received) // it may have ended already
			}
		case err := <-ended:
			return err
		}
	}
}
