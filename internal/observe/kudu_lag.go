package observe

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

const (
	// Under writes a sound follower always trails a little, so it is given
	// this long to reach an entry that does not move: two Raft heartbeats.
	lagGrace        = time.Second
	lagRecheckPause = 50 * time.Millisecond
	// Raft's own calls share the server's queue of 50 with these.
	concurrentLogReads = 4
)

// raftLog is a tablet's leader, and those of its followers that are worth asking.
type raftLog struct {
	tablet    string
	leader    kudu.Server
	followers []kudu.Server
}

type replicaID struct{ tablet, uuid string }

func (s *kuduSurvey) markLagging(ctx context.Context, tablets []cluster.Tablet) {
	var logs []raftLog
	for _, tablet := range tablets {
		log := raftLog{tablet: tablet.ID}
		for _, server := range s.runningMembers(tablet) {
			if server.UUID == tablet.Leader {
				log.leader = server
			} else {
				log.followers = append(log.followers, server)
			}
		}
		if log.leader.UUID != "" {
			logs = append(logs, log)
		}
	}
	current := findCaughtUp(ctx, s.client, logs)
	for i, tablet := range tablets {
		for _, member := range tablet.Members {
			if !current[replicaID{tablet.ID, member.UUID}] {
				tablets[i].Lagging = append(tablets[i].Lagging, member.UUID)
			}
		}
	}
}

func (s *kuduSurvey) runningMembers(tablet cluster.Tablet) (servers []kudu.Server) {
	for _, member := range tablet.Members {
		if report := s.tservers[member.UUID]; report != nil && report.answer.replicas[tablet.ID].Running {
			servers = append(servers, report.registration.Server)
		}
	}
	return servers
}

// rankLogs compares logs as a Raft election does.
func (s *kuduSurvey) rankLogs(ctx context.Context, tablets []cluster.Tablet) {
	asked := map[kudu.Server][]string{}
	for _, tablet := range tablets {
		if tablet.Health == cluster.Unavailable {
			for _, server := range s.runningMembers(tablet) {
				asked[server] = append(asked[server], tablet.ID)
			}
		}
	}
	ends := readPositions(ctx, s.client, asked)
	for i, tablet := range tablets {
		for _, member := range tablet.Members {
			if _, told := ends[replicaID{tablet.ID, member.UUID}]; told {
				tablets[i].ByLog = append(tablets[i].ByLog, member.UUID)
			}
		}
		slices.SortStableFunc(tablets[i].ByLog, func(a, b string) int {
			first, second := ends[replicaID{tablet.ID, a}], ends[replicaID{tablet.ID, b}]
			return cmp.Or(cmp.Compare(second.Term, first.Term), cmp.Compare(second.Index, first.Index))
		})
	}
}

// findCaughtUp returns the replicas that hold the last entry that their leader
// had when asked, and with it everything that was committed before.
func findCaughtUp(ctx context.Context, client *kudu.Client, logs []raftLog) map[replicaID]bool {
	leaders := map[kudu.Server][]string{}
	for _, log := range logs {
		leaders[log.leader] = append(leaders[log.leader], log.tablet)
	}
	ends := readPositions(ctx, client, leaders)

	current, goals, behind := map[replicaID]bool{}, map[string]kudu.LogPosition{}, map[kudu.Server][]string{}
	for _, log := range logs {
		leader := replicaID{log.tablet, log.leader.UUID}
		if goals[log.tablet], current[leader] = ends[leader]; current[leader] {
			for _, follower := range log.followers {
				behind[follower] = append(behind[follower], log.tablet)
			}
		}
	}
	for deadline := time.Now().Add(lagGrace); ; time.Sleep(lagRecheckPause) {
		lastChance := time.Now().After(deadline)
		positions, stillBehind := readPositions(ctx, client, behind), map[kudu.Server][]string{}
		for server, tablets := range behind {
			for _, tablet := range tablets {
				replica := replicaID{tablet, server.UUID}
				position, answered := positions[replica]
				if current[replica] = answered && position.Reached(goals[tablet]); answered && !current[replica] {
					stillBehind[server] = append(stillBehind[server], tablet)
				}
			}
		}
		if behind = stillBehind; len(behind) == 0 || lastChance {
			return current
		}
	}
}

// readPositions asks each server where its logs of the given tablets end, and leaves out those that it does not tell.
func readPositions(ctx context.Context, client *kudu.Client, tablets map[kudu.Server][]string) map[replicaID]kudu.LogPosition {
	var mu sync.Mutex
	positions := map[replicaID]kudu.LogPosition{}
	var servers sync.WaitGroup
	for server, ids := range tablets {
		servers.Go(func() {
			calls, ctx := errgroup.WithContext(ctx)
			calls.SetLimit(concurrentLogReads)
			for _, tablet := range ids {
				calls.Go(panics.Catching(func() error {
					position, err := client.LogPosition(ctx, server, tablet)
					if kudu.Refused(err) {
						return nil
					}
					if err == nil {
						mu.Lock()
						defer mu.Unlock()
						positions[replicaID{tablet, server.UUID}] = position
					}
					// Stops the server's other calls, or its silence would cost a timeout each.
					return err
				}))
			}
			_ = calls.Wait()
		})
	}
	servers.Wait()
	return positions
}
