// Package simulation drives the operator's decisions against a model of Kubernetes and Kudu, with
// seeded random histories. The safety rules are judged by the model, and never by what the operator saw.
package simulation
