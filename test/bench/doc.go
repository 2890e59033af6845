// Package bench measures the operator beside its rivals, in hack/sandbox. `make bench` runs it.
//
// Each top-level test is a suite. It has alternate run the contenders, and gives report a row for each comparison:
//
//	results := alternate(t, contender{operator, timeOurs}, contender{"plain rollout", timeTheirs})
//	report(t, results.versus("plain rollout", "seconds", "Rolling restart", timesLess(5)))
//
// A suite fails when a result is wrong. A missed target is only reported.
package bench
