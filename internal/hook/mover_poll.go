package hook

import (
	"context"
	"sync"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

const (
	moverPollInterval = 50 * time.Millisecond
	// A task that has waited for longWait polls only once in slowPollInterval.
	longWait, slowPollInterval = 10 * time.Second, 500 * time.Millisecond
)

// tabletPoller merges the questions that tasks put to a server within one
// interval into one call. It also paces them, since each waits for that call.
type tabletPoller[T any] struct {
	ask func(ctx context.Context, server kudu.Server, tablets ...string) (map[string]T, error)

	mu   sync.Mutex
	next map[kudu.Server]*tabletPoll[T]
}

type tabletPoll[T any] struct {
	tablets []string
	done    chan struct{}
	answers map[string]T
	err     error
}

// poll returns the server's answer to a call that began after poll did. All callers share one ctx.
func (p *tabletPoller[T]) poll(ctx context.Context, server kudu.Server, tablet string) (map[string]T, error) {
	p.mu.Lock()
	poll := p.next[server]
	if poll == nil {
		poll = &tabletPoll[T]{done: make(chan struct{})}
		p.next[server] = poll
		time.AfterFunc(moverPollInterval, func() {
			p.mu.Lock()
			delete(p.next, server)
			p.mu.Unlock()
			poll.err = panics.Catch(func() (err error) { poll.answers, err = p.ask(ctx, server, poll.tablets...); return err })
			close(poll.done)
		})
	}
	poll.tablets = append(poll.tablets, tablet)
	p.mu.Unlock()
	<-poll.done
	if poll.err != nil {
		return nil, serverTrouble{server.UUID, poll.err}
	}
	return poll.answers, nil
}

func newTabletPoller[T any](ask func(context.Context, kudu.Server, ...string) (map[string]T, error)) *tabletPoller[T] {
	return &tabletPoller[T]{ask: ask, next: map[kudu.Server]*tabletPoll[T]{}}
}
