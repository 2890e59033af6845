// Package olm tests the bundle and the catalog with real OLM. `make test-olm` runs it in the sandbox.
package olm
