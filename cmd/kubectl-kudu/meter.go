package main

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// tally is how far one stage of the work is: a step of a plan, or an attempt of a Job.
type tally struct {
	stage       string
	done, total int64
	// detail follows the counts.
	detail string
	// bytes is the whole of which bytesLeft are left. Either is 0 if it is not known.
	bytesLeft, bytes int64
}

// tallyOf returns nil for a step that counts nothing.
func tallyOf(step v1alpha1.Step) *tally {
	if p := step.Progress; p != nil {
		return &tally{stage: step.Name, done: int64(p.Done), total: int64(p.Total), bytesLeft: p.BytesLeft}
	}
	return nil
}

func (t tally) String() string {
	part, whole := t.done, t.total
	if t.bytes > 0 {
		part, whole = t.bytes-t.bytesLeft, t.bytes
	}
	text := strings.TrimSpace(fmt.Sprintf("%s %d/%d %s", bar(part, whole, 16), t.done, t.total, t.detail))
	if t.bytesLeft > 0 {
		text += ", " + bytesText(t.bytesLeft) + " left"
	}
	return text
}

// meter shows progress: on a terminal in one line that changes, and elsewhere in a line for each change.
type meter struct {
	screen *screen
	last   string
	// first is the progress of the current stage when it was first seen, and latest when it last advanced.
	first, latest sample
}

type sample struct {
	tally
	at time.Time
}

func (m *meter) show(now standing, at time.Time) {
	line, key := now.message, now.message
	if now.progress != nil {
		line = now.progress.String()
		key += line
		if left, known := m.timeLeft(*now.progress, at); known {
			line += ", about " + duration.HumanDuration(left) + " to go"
		}
		line += "  " + now.message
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

// timeLeft goes by the pace of the stage so far: in bytes where it copies any, and else by its count.
func (m *meter) timeLeft(now tally, at time.Time) (time.Duration, bool) {
	if now.stage != m.first.stage || now.bytesLeft > m.first.bytesLeft || now.done < m.first.done {
		m.first, m.latest = sample{now, at}, sample{now, at}
	} else if now.done != m.latest.done || now.bytesLeft != m.latest.bytesLeft {
		m.latest = sample{now, at}
	}
	done, left := float64(m.first.bytesLeft-now.bytesLeft), float64(now.bytesLeft)
	// Where all the bytes are known, none left means that the work is done but for its end.
	if now.bytes == 0 && (done == 0 || left == 0) {
		done, left = float64(now.done-m.first.done), float64(now.total-now.done)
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
