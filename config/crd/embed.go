// Package crd gives the CRDs to the programs that check objects without an API server.
package crd

import "embed"

// FS holds each CRD as bases/<group>_<plural>.yaml.
//
//go:embed bases/kuduoperator.io_*.yaml
var FS embed.FS
