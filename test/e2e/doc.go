// Package e2e tests the operator's promises on real Kubernetes and real Kudu.
// Files tagged e2e hold the core cases (make test), and files tagged
// e2e && full hold the rest (make test-full).
package e2e
