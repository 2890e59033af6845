package placement

import "testing"

func TestTheOddReplicaOfALargeTableGoesToTheEmptierServer(t *testing.T) {
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		full, empty := order[0], order[1]
		servers := append(openServers("ab"), Server{ID: "c", Draining: true})
		tablets := []Tablet{
			{ID: "1", Table: "large", Bytes: 90, Replicas: []string{full}},
			{ID: "2", Table: "large", Bytes: 40, Replicas: []string{empty}},
			{ID: "3", Table: "large", Bytes: 50, Replicas: []string{"c"}},
			{ID: "4", Table: "small", Bytes: 1, Replicas: []string{full}},
			{ID: "5", Table: "small", Bytes: 1, Replicas: []string{empty}},
			{ID: "6", Table: "small", Bytes: 1, Replicas: []string{"c"}},
		}
		requireMoves(t, servers, tablets, Move{Tablet: "3", From: "c", To: empty, Bytes: 50}, Move{Tablet: "6", From: "c", To: full, Bytes: 1})
	}
}
