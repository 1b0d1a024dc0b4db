package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/wavelift/wavelift/internal/atomicfile"
)

// standardOutput keeps its first failure, so that no command has to check what it prints.
type standardOutput struct{ err error }

func (s *standardOutput) Write(data []byte) (n int, err error) {
	if s.err == nil {
		if n, err = os.Stdout.Write(data); err != nil {
			s.err = cannotWrite("standard output", err)
		}
	}
	return n, s.err
}

// outcome adds a failed write to a command's error, unless the command has noticed it.
func (s *standardOutput) outcome(err error) error {
	if s.err == nil || errors.Is(err, s.err) {
		return err
	}
	return errors.Join(err, s.err)
}

// tidyUpOnSignals removes temporary files and then lets the signal end the
// process, since that is how a shell knows to stop its script too.
func tidyUpOnSignals() {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		s := <-caught
		atomicfile.Abandon()
		signal.Stop(caught)
		// Windows cannot send a signal.
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
			const interrupted = 130
			os.Exit(interrupted)
		}
	}()
}
