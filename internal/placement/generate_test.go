package placement

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed. To explore, pass -rapid.seed=0 -rapid.checks=10000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(m.Run())
}

// limits bounds a random cluster.
type limits struct {
	servers, tablets, zones int
	tightRoom               bool
}

// draw makes a cluster with new, Draining, Fixed and unlisted servers.
func (l limits) draw(t *rapid.T) ([]Server, []Tablet) {
	// Counting down from the limit offsets rapid's liking for small numbers.
	servers := make([]Server, l.servers-rapid.IntRange(0, l.servers-1).Draw(t, "fewer servers"))
	var holders []string
	for i := range servers {
		server := Server{ID: fmt.Sprint("s", i), Room: math.MaxInt64}
		role := rapid.SampledFrom([]string{"old", "old", "draining", "new", "old", "old", "fixed"}).Draw(t, "role")
		server.Draining, server.Fixed = role == "draining", role == "fixed"
		if l.zones > 0 {
			server.Zone = fmt.Sprint("z", (i+rapid.IntRange(0, l.zones).Draw(t, "zone"))%l.zones)
		}
		if l.tightRoom {
			server.Room = rapid.Int64Range(-1, int64(4*l.tablets)).Draw(t, "room")
		}
		if role != "new" {
			holders = append(holders, server.ID)
		}
		servers[i] = server
	}
	if len(holders) == 0 || rapid.IntRange(0, 4).Draw(t, "unlisted") == 4 {
		holders = append(holders, "unlisted")
	}
	factors := rapid.SliceOfN(rapid.SampledFrom([]int{3, 1, 2, 5}), 3, 3).Draw(t, "replication factors")
	tablets := make([]Tablet, l.tablets-rapid.IntRange(0, l.tablets).Draw(t, "fewer tablets"))
	for i := range tablets {
		table := rapid.IntRange(0, 2).Draw(t, "table")
		replicas := rapid.Permutation(holders).Draw(t, "replicas")[:min(factors[table], len(holders))]
		tablets[i] = Tablet{
			ID: fmt.Sprint("t", i), Table: fmt.Sprint("table", table), Range: fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "range")),
			Bytes: rapid.Int64Range(0, 9).Draw(t, "bytes"), Replicas: replicas,
		}
		if rapid.IntRange(0, 9).Draw(t, "leaderless") < 9 {
			tablets[i].Leader = replicas[0]
		}
	}
	return servers, tablets
}
