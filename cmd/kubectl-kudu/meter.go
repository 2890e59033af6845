package main

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// meter shows progress: on a terminal in one line that changes, and elsewhere in a line for each change.
type meter struct {
	screen *screen
	last   string
	// first is the progress of the current step when it was first seen, and latest when it last changed.
	step          string
	first, latest sample
}

type sample struct {
	v1alpha1.Progress
	at time.Time
}

func (m *meter) show(now standing, at time.Time) {
	line, estimate := now.message, ""
	if p := now.step.Progress; p != nil {
		line = progressText(p)
		if left, known := m.timeLeft(now.step, at); known {
			estimate = ", about " + duration.HumanDuration(left) + " to go"
		}
	}
	key := line + now.message
	if now.step.Progress != nil {
		line += estimate + "  " + now.message
	}
	if m.screen.terminal {
		// A line that wraps could not be drawn over.
		columns, _ := m.screen.size()
		fmt.Fprintf(m.screen.file, "\r\x1b[K%.*s", columns-1, m.screen.render(line))
	} else if key != m.last {
		m.screen.say("%s", line)
	}
	m.last = key
}

// timeLeft goes by the pace of the step so far: in bytes where it copies any, and else by its count.
func (m *meter) timeLeft(step v1alpha1.Step, at time.Time) (time.Duration, bool) {
	current := sample{*step.Progress, at}
	if step.Name != m.step || current.BytesLeft > m.first.BytesLeft || current.Done < m.first.Done {
		m.step, m.first, m.latest = step.Name, current, current
	} else if current.Progress != m.latest.Progress {
		m.latest = current
	}
	done, left := float64(m.first.BytesLeft-current.BytesLeft), float64(current.BytesLeft)
	if done == 0 || left == 0 {
		done, left = float64(current.Done-m.first.Done), float64(current.Total-current.Done)
	}
	if done == 0 {
		return 0, false
	}
	estimate := time.Duration(float64(m.latest.at.Sub(m.first.at)) * left / done)
	// One that is overdue says nothing any more.
	estimate -= at.Sub(m.latest.at)
	return max(estimate, time.Second), estimate > 0
}

func (m *meter) clear() {
	if m.screen.terminal && m.last != "" {
		fmt.Fprint(m.screen.file, "\r\x1b[K")
	}
}
