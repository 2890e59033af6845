package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"
)

// screen writes for people. All text passes through escape, so nothing from a cluster or a file can steer a terminal.
type screen struct {
	file             *os.File
	terminal, colour bool
}

func newScreen(file *os.File) *screen {
	return &screen{file, printers.IsTerminal(file) && os.Getenv("TERM") != "dumb", printers.AllowsColorOutput(file)}
}

// colour is a parameter of the terminal's SGR sequence.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// painted is text that gets a colour where the screen has any.
type painted struct {
	colour colour
	text   string
}

func paint(c colour, text any) painted { return painted{c, fmt.Sprint(text)} }

// lines is text whose line breaks are kept. Any other is put on one line.
type lines string

// escape spells control characters as JSON does, but for line breaks and tabs.
func escape(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

var onOneLine = strings.NewReplacer("\n", " ", "\t", " ")

func (s *screen) render(arg any) string {
	switch arg := arg.(type) {
	case lines:
		return escape(string(arg))
	case painted:
		if s.colour && arg.colour != plain && arg.text != "" {
			return "\x1b[" + string(arg.colour) + "m" + s.render(arg.text) + "\x1b[0m"
		}
		return s.render(arg.text)
	}
	return escape(onOneLine.Replace(fmt.Sprint(arg)))
}

// format is Sprintf with %s for every argument.
func (s *screen) format(format string, args ...any) string {
	rendered := make([]any, len(args))
	for i, arg := range args {
		rendered[i] = s.render(arg)
	}
	return fmt.Sprintf(format, rendered...)
}

func (s *screen) say(format string, args ...any) {
	fmt.Fprintln(s.file, s.format(format, args...))
}

// table aligns its rows. The first is the heading, and a column that only it fills is left out.
func (s *screen) table(rows [][]any) string {
	widths, used := make([]int, len(rows[0])), make([]bool, len(rows[0]))
	width := func(cell any) int { return utf8.RuneCountInString((&screen{}).render(cell)) }
	for i, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], width(cell))
			used[column] = used[column] || i > 0 && width(cell) > 0
		}
	}
	var text strings.Builder
	for i, row := range rows {
		line := ""
		for column, cell := range row {
			if i == 0 {
				cell = paint(bold, cell)
			}
			if used[column] {
				line += s.render(cell) + strings.Repeat(" ", widths[column]-width(cell)+2)
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// size returns a terminal's columns and rows.
func (s *screen) size() (columns, rows int) {
	if columns, rows, err := term.GetSize(int(s.file.Fd())); err == nil && columns > 0 && rows > 0 {
		return columns, rows
	}
	return 80, 24
}

// HandleWarningHeaderWithContext shows a warning of the API server.
func (s *screen) HandleWarningHeaderWithContext(_ context.Context, _ int, _, message string) {
	s.say("%s %s", paint(yellow, "warning:"), message)
}

// bar is filled by the share that part has of whole. Any part at all shows.
func bar(part, whole int64, width int) string {
	filled := 0
	if part > 0 && whole > 0 {
		filled = min(width, max(1, int(float64(part)/float64(whole)*float64(width)+0.5)))
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}
