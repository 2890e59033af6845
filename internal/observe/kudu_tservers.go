package observe

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

// tserverReport is what the masters say of one tserver, and its own answer.
type tserverReport struct {
	registration kudu.Registration
	answer       tserverAnswer
	problem      error
	freeBytes    *int64
}

type tserverAnswer struct {
	kudu.Quiescence
	flags     map[string]cluster.Flag
	flagsMark string
	replicas  map[string]replicaView
}

// replicaView is one server's account of its replica of a tablet.
type replicaView struct {
	kudu.Replica
	server string
	raft   kudu.Consensus
}

func (v replicaView) leads() bool { return v.Running && v.raft.Leader == v.server }

// addRegistrations takes the leader's word where there is one. leader may be nil.
func (s *kuduSurvey) addRegistrations(masters []masterReport, leader *masterReport) {
	if leader != nil {
		for _, registration := range leader.tservers {
			s.tservers[registration.UUID] = &tserverReport{registration: registration}
		}
	}
	for _, master := range masters {
		for _, registration := range master.tservers {
			if registration.Registered {
				s.addServer(registration.Server)
			}
		}
	}
}

func (s *kuduSurvey) addPeers(peers []kudu.Peer) {
	for _, peer := range peers {
		s.addServer(peer.Server)
	}
}

func (s *kuduSurvey) addServer(server kudu.Server) {
	if s.tservers[server.UUID] == nil {
		s.tservers[server.UUID] = &tserverReport{}
	}
	if report := s.tservers[server.UUID]; report.registration.Address == "" {
		report.registration.Server = server
	}
}

// readTServers asks every known tserver, then those that only their configs
// name. One that has failed in this reading is not waited for again.
func (s *kuduSurvey) readTServers(ctx context.Context) {
	asked := map[string]bool{}
	for len(asked) < len(s.tservers) {
		var group sync.WaitGroup
		for uuid, report := range s.tservers {
			if !asked[uuid] && report.problem == nil {
				group.Go(func() { report.problem = panics.Catch(func() error { s.refresh(ctx, report); return report.problem }) })
			}
			asked[uuid] = true
		}
		group.Wait()
		for _, views := range s.replicaViews() {
			newest := newestView(views)
			s.addPeers(slices.Concat(newest.raft.Peers, newest.raft.Pending))
		}
	}
}

func (s *kuduSurvey) refresh(ctx context.Context, report *tserverReport) {
	firstLook := report.answer.replicas == nil
	report.answer, report.problem = s.readTServer(ctx, report.registration.Server)
	if report.problem != nil {
		report.freeBytes = nil
	} else if firstLook {
		if free, err := s.client.FreeBytes(ctx, s.webAddress(report.registration.Address)); err == nil {
			report.freeBytes = &free
		}
	}
}

func (s *kuduSurvey) readTServer(ctx context.Context, server kudu.Server) (tserverAnswer, error) {
	if server.Address == "" {
		return tserverAnswer{}, errors.New("no master knows its address")
	}
	// These calls carry no UUID, so they go between two calls that do.
	if err := s.greet(ctx, server); err != nil {
		return tserverAnswer{}, err
	}
	replicas, err := s.client.Replicas(ctx, server.Address)
	if err != nil {
		return tserverAnswer{}, err
	}
	quiescence, err := s.client.Quiescence(ctx, server.Address)
	if err != nil {
		return tserverAnswer{}, err
	}
	flags, mark, err := s.readFlags(ctx, server.Address)
	if err != nil {
		return tserverAnswer{}, err
	}
	states, err := s.client.Consensus(ctx, server)
	if err != nil {
		return tserverAnswer{}, err
	}
	answer := tserverAnswer{Quiescence: quiescence, flags: flags, flagsMark: mark, replicas: map[string]replicaView{}}
	for tablet, replica := range replicas {
		answer.replicas[tablet] = replicaView{replica, server.UUID, states[tablet]}
	}
	return answer, nil
}

// replicaViews groups the servers' answers by tablet, in the order of their UUIDs.
func (s *kuduSurvey) replicaViews() map[string][]replicaView {
	views := map[string][]replicaView{}
	for _, uuid := range slices.Sorted(maps.Keys(s.tservers)) {
		for tablet, view := range s.tservers[uuid].answer.replicas {
			views[tablet] = append(views[tablet], view)
		}
	}
	return views
}

func (s *kuduSurvey) listTServers() []cluster.TServer {
	var tservers []cluster.TServer
	for _, uuid := range slices.Sorted(maps.Keys(s.tservers)) {
		tservers = append(tservers, s.tservers[uuid].summary())
	}
	return tservers
}

func (r *tserverReport) summary() cluster.TServer {
	tserver := cluster.TServer{
		UUID:        r.registration.UUID,
		Address:     r.registration.Address,
		Location:    r.registration.Location,
		Version:     r.registration.Version,
		Registered:  r.registration.Registered,
		Silence:     r.registration.Silence,
		Maintenance: r.registration.Maintenance,
		Quiescing:   r.answer.Quiescing,
		Scanners:    r.answer.Scanners,
		Flags:       r.answer.flags,
		FlagsMark:   r.answer.flagsMark,
		Replicas:    len(r.answer.replicas),
		FreeBytes:   r.freeBytes,
	}
	if r.problem != nil {
		tserver.Problem = r.problem.Error()
	}
	for _, replica := range r.answer.replicas {
		tserver.Bytes += replica.Bytes
		if !replica.Running {
			tserver.Starting++
		}
		if replica.leads() {
			tserver.Leaders++
		}
	}
	return tserver
}
