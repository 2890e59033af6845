// Package soak changes a real cluster at random while it injects faults, in hack/sandbox. `make soak` runs it.
//
// A run is a row of episodes. Each makes a change, strikes while the operator carries it out, and then
// leaves the cluster alone until it has settled, which Kudu's own tools judge.
package soak
