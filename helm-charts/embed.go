// Package helmcharts gives the chart to the programs that render it.
package helmcharts

import "embed"

// FS holds the chart in the folder "kudu".
//
//go:embed all:kudu
var FS embed.FS
