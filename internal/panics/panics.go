// Package panics keeps a bug in one cluster's goroutine from ending the operator, and with it the work on all others.
package panics

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Catch returns work's error, or its panic as one. Each goroutine needs its own call.
func Catch(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.Error("Caught a panic", "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in the operator, whose log has the details: %v", value)
		}
	}()
	return work()
}

// Catching is Catch for an errgroup.
func Catching(work func() error) func() error {
	return func() error { return Catch(work) }
}
