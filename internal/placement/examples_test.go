package placement

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// openServers makes a server for each letter, with ample room.
func openServers(letters string) []Server {
	var servers []Server
	for id := range strings.SplitSeq(letters, "") {
		servers = append(servers, Server{ID: id, Room: 1000})
	}
	return servers
}

// tabletOn makes a tablet with a replica for each letter. The first leads.
func tabletOn(id, letters string, bytes int64) Tablet {
	return Tablet{ID: id, Table: "events", Bytes: bytes, Replicas: strings.Split(letters, ""), Leader: letters[:1]}
}

func requireMoves(t *testing.T, servers []Server, tablets []Tablet, want ...Move) {
	t.Helper()
	moves, err := Rebalance(servers, tablets)
	require.NoError(t, err)
	require.ElementsMatch(t, want, moves)
}

func TestScaleOutMovesFollowers(t *testing.T) {
	tablets := []Tablet{tabletOn("1", "abc", 5), tabletOn("2", "bca", 5), tabletOn("3", "cab", 5), tabletOn("4", "abc", 5)}
	moves, err := Rebalance(openServers("abcd"), tablets)
	require.NoError(t, err)
	require.Len(t, moves, 3)
	for _, move := range moves {
		require.NotEqual(t, tablets[indexByID(tablets)[move.Tablet]].Leader, move.From)
	}
}

func TestTheMoveThatEvensOutBytesIsChosen(t *testing.T) {
	tablets := []Tablet{tabletOn("1", "a", 1), tabletOn("2", "a", 5), tabletOn("3", "a", 4), tabletOn("4", "b", 0)}
	requireMoves(t, openServers("ab"), tablets, Move{Tablet: "2", From: "a", To: "b", Bytes: 5})
}

func TestOfTwoEquallyEvenMovesTheSmallerIsChosen(t *testing.T) {
	tablets := []Tablet{tabletOn("large", "a", 9), tabletOn("small", "a", 1)}
	requireMoves(t, openServers("ab"), tablets, Move{Tablet: "small", From: "a", To: "b", Bytes: 1})
}

func TestAZoneGivesUpAMajority(t *testing.T) {
	servers := openServers("abcd")
	for i, zone := range []string{"east", "east", "north", "west"} {
		servers[i].Zone = zone
	}
	tablets := []Tablet{tabletOn("1", "abc", 1), tabletOn("2", "acd", 1)}
	requireMoves(t, servers, tablets, Move{Tablet: "1", From: "a", To: "d", Bytes: 1})

	servers[3].Room = 0
	moves, err := Rebalance(servers, tablets)
	require.NoError(t, err)
	require.Empty(t, moves, "a full zone is no error")
}

func TestEveningOutStopsWhereRoomEnds(t *testing.T) {
	servers := openServers("ab")
	servers[1].Room = 3
	tablets := []Tablet{tabletOn("1", "a", 4), tabletOn("2", "a", 4), tabletOn("3", "a", 4), tabletOn("4", "a", 3)}
	requireMoves(t, servers, tablets, Move{Tablet: "4", From: "a", To: "b", Bytes: 3})
}

func TestADrainThatOnlyJustFits(t *testing.T) {
	servers := []Server{{ID: "a", Draining: true}, {ID: "b", Room: 6}, {ID: "c", Room: 6}}
	tablets := []Tablet{tabletOn("1", "a", 3), tabletOn("2", "a", 3), tabletOn("3", "a", 2), tabletOn("4", "a", 2), tabletOn("5", "a", 2)}
	moves, err := Drain(servers, tablets)
	require.NoError(t, err)
	copies, fit := arrivals(servers, tablets, afterMoves(t, tablets, moves))
	require.Equal(t, 5, copies)
	require.True(t, fit)

	servers[2].Room = 5
	_, err = Drain(servers, tablets)
	require.Equal(t, &NoRoomError{Needed: 12, Room: 11}, err)
	require.EqualError(t, err, "12 bytes of replicas do not fit on the servers that may take them, which have room for 11")
}

func TestTheSearchForAFitGivesUp(t *testing.T) {
	// The sum fits, but each server is left with one byte that no tablet can use.
	servers := []Server{{ID: "a", Draining: true}, {ID: "b", Room: 61}, {ID: "c", Room: 61}}
	var tablets []Tablet
	for i := range 61 {
		tablets = append(tablets, tabletOn(strconv.Itoa(i), "a", 2))
	}
	_, err := Drain(servers, tablets)
	require.Equal(t, &NoRoomError{Needed: 122, Room: 122}, err)
}

func TestADrainBelowTheReplicationFactorNamesTheTable(t *testing.T) {
	servers := openServers("abc")
	servers[2].Draining = true
	_, err := Drain(servers, []Tablet{tabletOn("1", "abc", 1)})
	require.EqualError(t, err, `table "events" has 3 replicas, but only 2 servers can hold them`)
}

func TestALeaderPassesAlongAChain(t *testing.T) {
	tablets := []Tablet{tabletOn("1", "ab", 1), tabletOn("2", "a", 1), tabletOn("3", "bc", 1)}
	require.Equal(t, []Handoff{{Tablet: "1", From: "a", To: "b"}, {Tablet: "3", From: "b", To: "c"}}, Leaders(openServers("abc"), tablets))
}
