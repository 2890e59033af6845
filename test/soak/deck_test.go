//go:build e2e

package soak

import (
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// stream returns random numbers that depend only on the seed and the name.
func stream(name string) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, crc64.Checksum([]byte(name), crc64.MakeTable(crc64.ISO))))
}

// A deck deals each kind once before it is shuffled again, so that a short run has them all.
type deck[T any] struct {
	*rand.Rand
	kinds, left []T
}

func newDeck[T any](name string, kinds []T) *deck[T] {
	return &deck[T]{Rand: stream(name), kinds: kinds}
}

func (d *deck[T]) deal() T {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.kinds)
		d.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	next := d.left[0]
	d.left = d.left[1:]
	return next
}

// kind is the name of a change or a fault, in flags and in the log.
type kind string

func (k kind) String() string { return string(k) }

func names[T fmt.Stringer](kinds []T) (all []string) {
	for _, kind := range kinds {
		all = append(all, kind.String())
	}
	return all
}

// chosen returns the kinds that a flag's list names, or all if it is empty.
func chosen[T fmt.Stringer](kinds []T, list string) []T {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind T) bool {
		return list != "" && !slices.Contains(strings.Split(list, ","), kind.String())
	})
}

func requireKnown(t *testing.T, flag, list string, known []string) {
	if list != "" {
		require.Subset(t, known, strings.Split(list, ","), "%s takes any of %s", flag, strings.Join(known, ","))
	}
}
