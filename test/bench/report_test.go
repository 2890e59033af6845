//go:build e2e

package bench

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// target judges the medians. The zero target asks for nothing.
type target struct {
	text string
	met  func(ours, theirs float64) bool
	// ratio is the least that the rival's figure over ours may be, or zero if the target is no ratio.
	ratio float64
}

func byRatio(text string, ratio float64) target {
	return target{text, func(ours, theirs float64) bool { return ours*ratio <= theirs }, ratio}
}

func timesLess(factor float64) target { return byRatio(fmt.Sprintf("%gx less", factor), factor) }

func within(factor float64) target { return byRatio(fmt.Sprintf("within %gx", factor), 1/factor) }

func noWorse() target { return byRatio("no worse", 1) }

func atMost(limit float64) target {
	return target{text: fmt.Sprintf("at most %g", limit), met: func(ours, _ float64) bool { return ours <= limit }}
}

// row is one line of a suite's table. It need not have a rival.
type row struct {
	work, unit, rival string
	ours, theirs      series
	goal              target
	// suite is the heading of its table, by default the name of the top-level test.
	suite string
}

var reported []row

// report adds rows to the table of t's suite.
func report(t *testing.T, rows ...row) {
	t.Helper()
	for _, r := range rows {
		require.NotEmpty(t, r.ours, "%s: no run of ours measured %q", r.work, r.unit)
		require.Equal(t, r.rival == "", len(r.theirs) == 0, "%s: no run of %q measured %q", r.work, r.rival, r.unit)
		if r.suite == "" {
			r.suite, _, _ = strings.Cut(strings.TrimPrefix(t.Name(), "Test"), "/")
		}
		t.Log(r.markdown())
		reported = append(reported, r)
	}
}

// ratio is the rival's median over ours. There is none without a rival, or if ours is zero.
func (r row) ratio() (float64, bool) {
	if r.rival == "" || r.ours.median() == 0 {
		return 0, false
	}
	return r.theirs.median() / r.ours.median(), true
}

func (r row) missed() bool {
	var theirs float64
	if r.rival != "" {
		theirs = r.theirs.median()
	}
	return r.goal.met != nil && !r.goal.met(r.ours.median(), theirs)
}

func (r row) markdown() string {
	var ratio, verdict string
	if value, known := r.ratio(); known {
		ratio = number(value) + "x"
	}
	if r.missed() {
		verdict = "**no**"
	} else if r.goal.met != nil {
		verdict = "yes"
	}
	cells := []string{r.work, r.unit, r.ours.String(), r.rival, r.theirs.String(), ratio, r.goal.text, verdict}
	return "| " + strings.Join(cells, " | ") + " |"
}

// String gives the median, and the range if the runs differ.
func (s series) String() string {
	if len(s) == 0 {
		return ""
	}
	if least, most := number(slices.Min(s)), number(slices.Max(s)); least != most {
		return fmt.Sprintf("%s (%s–%s)", number(s.median()), least, most)
	}
	return number(s.median())
}

// number rounds to three digits, or to a whole number if that has more.
func number(value float64) string {
	if math.Abs(value) >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func markdown(rows []row) string {
	var page strings.Builder
	fmt.Fprintf(&page, "Medians of %d rounds on %d cores, with the range in brackets. The ratio is the rival's figure over ours.\n",
		*rounds, runtime.NumCPU())
	for i, r := range rows {
		if i == 0 || r.suite != rows[i-1].suite {
			fmt.Fprintf(&page, "\n### %s\n\n| Work | Figure | Ours | Rival | Its figure | Ratio | Target | Met |\n%s|\n",
				r.suite, strings.Repeat("|---", 8))
		}
		page.WriteString(r.markdown() + "\n")
	}
	return page.String()
}
