//go:build e2e

package bench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const (
	plotWidth, labelWidth, lineHeight = 1000, 560, 18
	// The axis is logarithmic, and bars end at its limits.
	leastRatio, mostRatio = 0.5, 128
)

func plotX(ratio float64) float64 {
	share := math.Log(min(max(ratio, leastRatio), mostRatio)/leastRatio) / math.Log(mostRatio/leastRatio)
	return labelWidth + share*(plotWidth-labelWidth-50)
}

// plot draws, as SVG, a bar for each row whose target is to beat a rival by some factor.
func plot(rows []row) string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		_, known := r.ratio()
		return !known || r.goal.ratio <= 1
	})
	const top = 2*lineHeight + 8
	bottom := top + len(rows)*lineHeight
	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`, plotWidth, bottom+8)
	draw(`<rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="8" y="16" font-weight="bold">The rival's figure over ours. A black mark is the target, and an orange bar misses it.</text>`)
	for ratio := 1.0; ratio <= mostRatio; ratio *= 2 {
		draw(`<path d="M%.0f %dV%d" stroke="#ddd"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%gx</text>`, plotX(ratio), top, bottom, top-6, ratio)
	}
	for i, r := range rows {
		ratio, _ := r.ratio()
		y, colour := top+i*lineHeight, "#2b7bba"
		if r.missed() {
			colour = "#e6862e"
		}
		label := fmt.Sprintf("%s: %s, against %s", r.work, r.unit, r.rival)
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y+13, html.EscapeString(label))
		draw(`<path d="M%.0f %dH%.0f" stroke="%s" stroke-width="12"/>`, plotX(1), y+9, plotX(ratio), colour)
		draw(`<path d="M%.0f %dv16" stroke="black" stroke-width="2"/>`, plotX(r.goal.ratio), y+1)
		draw(`<text x="%.0f" y="%d">%sx</text>`, plotX(max(ratio, r.goal.ratio))+6, y+13, number(ratio))
	}
	draw(`</svg>`)
	return svg.String()
}
