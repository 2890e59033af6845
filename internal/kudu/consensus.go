package kudu

import (
	"context"
	"slices"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

// Peer is one member of a Raft config.
type Peer struct {
	Server
	Voter bool
	// Leaving is Kudu's replace mark.
	Leaving bool
	// Healthy and Failed are the leader's verdict. Neither holds while it is
	// unsure, as for a heartbeat after each election and config change.
	Healthy, Failed bool
}

// Consensus is one replica's view of its Raft group.
type Consensus struct {
	Term int64
	// Leader is a UUID, or empty.
	Leader string
	// Index identifies the committed config, Peers.
	Index int64
	Peers []Peer
	// Pending is the config that is not committed yet, if there is one.
	Pending []Peer
}

// Peer finds a member of the committed config.
func (c Consensus) Peer(uuid string) (Peer, bool) {
	if i := slices.IndexFunc(c.Peers, func(peer Peer) bool { return peer.UUID == uuid }); i >= 0 {
		return c.Peers[i], true
	}
	return Peer{}, false
}

// Consensus returns a server's view of the given tablets, or of all of its own
// if none is given, by tablet ID. A tombstone answers with the last that it knew.
func (c *Client) Consensus(ctx context.Context, server Server, tablets ...string) (map[string]Consensus, error) {
	request := &wire.GetConsensusStateRequest{ServerUuid: server.UUID, TabletIds: tablets, Health: wire.GetConsensusStateRequest_INCLUDE}
	response := &wire.GetConsensusStateResponse{}
	if err := c.call(ctx, server.Address, consensusService, "GetConsensusState", request, response); err != nil {
		return nil, err
	}
	states := map[string]Consensus{}
	for _, tablet := range response.GetTablets() {
		state := tablet.GetState()
		states[tablet.GetId()] = Consensus{
			Term:    state.GetTerm(),
			Leader:  state.GetLeaderUuid(),
			Index:   state.GetCommitted().GetOpidIndex(),
			Peers:   configPeers(state.GetCommitted()),
			Pending: configPeers(state.GetPending()),
		}
	}
	return states, nil
}

func configPeers(config *wire.Config) []Peer {
	var peers []Peer
	for _, peer := range config.GetPeers() {
		health := peer.GetReport().GetHealth()
		reported := peer.GetReport() != nil && peer.GetReport().Health != nil
		peers = append(peers, Peer{
			Server:  Server{peer.GetUuid(), firstAddress(peer.GetAddress())},
			Voter:   peer.GetType() == wire.Peer_VOTER,
			Leaving: peer.GetAttributes().GetReplace(),
			Healthy: health == wire.Peer_HEALTHY,
			Failed:  reported && (health == wire.Peer_FAILED || health == wire.Peer_FAILED_UNRECOVERABLE),
		})
	}
	return peers
}

// StartMove marks the replicas on from as leaving and adds non-voters on to, in one
// change, provided that the committed config is still configIndex. Kudu then copies
// the tablet, and for each copy that it promotes evicts a marked replica that does not lead.
func (c *Client) StartMove(ctx context.Context, leader Server, tablet string, configIndex int64, from []string, to []Server) error {
	request := &wire.BulkChangeConfigRequest{ServerUuid: leader.UUID, TabletId: tablet, CasConfigOpidIndex: &configIndex}
	for _, uuid := range from {
		request.Changes = append(request.Changes, modifyPeer(uuid, &wire.Peer_Attributes{Replace: new(true)}))
	}
	for _, server := range to {
		address, err := hostPort(server.Address)
		if err != nil {
			return err
		}
		request.Changes = append(request.Changes, &wire.BulkChangeConfigRequest_Change{
			Type: wire.BulkChangeConfigRequest_ADD_PEER,
			Peer: &wire.Peer{Uuid: server.UUID, Type: wire.Peer_NON_VOTER.Enum(), Address: address, Attributes: &wire.Peer_Attributes{Promote: true}},
		})
	}
	return c.call(ctx, leader.Address, consensusService, "BulkChangeConfig", request, &wire.Outcome{})
}

func modifyPeer(uuid string, attributes *wire.Peer_Attributes) *wire.BulkChangeConfigRequest_Change {
	return &wire.BulkChangeConfigRequest_Change{Type: wire.BulkChangeConfigRequest_MODIFY_PEER, Peer: &wire.Peer{Uuid: uuid, Attributes: attributes}}
}

// StartCopy has a member that was added in the given term copy the tablet from any replica. Left to
// itself, the leader would order a copy of its own replica at its next heartbeat.
//
// Kudu discards whatever the target holds, unless that has an entry of a later term than the caller's.
// So the call claims the term before, and can never harm a replica that has heard from this leader.
func (c *Client) StartCopy(ctx context.Context, target Server, tablet string, term int64, source Server) error {
	address, err := hostPort(source.Address)
	if err != nil {
		return err
	}
	return c.call(ctx, target.Address, consensusService, "StartTabletCopy", &wire.StartTabletCopyRequest{
		ServerUuid: target.UUID, TabletId: tablet, SourceUuid: source.UUID, SourceAddress: address, CallerTerm: new(term - 1),
	}, &wire.Outcome{})
}

// Recontact makes a leader forget what it knows of its peers, and ask them now. Any config change
// does that. This one sets the promote mark of a leaving voter, which means nothing on a voter.
func (c *Client) Recontact(ctx context.Context, leader Server, tablet, leaving string) error {
	return c.markPeer(ctx, leader, tablet, leaving, &wire.Peer_Attributes{Promote: true})
}

// KeepReplica takes the replace mark off a member, which Kudu never does by itself.
func (c *Client) KeepReplica(ctx context.Context, leader Server, tablet, leaving string) error {
	return c.markPeer(ctx, leader, tablet, leaving, &wire.Peer_Attributes{Replace: new(false)})
}

func (c *Client) markPeer(ctx context.Context, leader Server, tablet, uuid string, marks *wire.Peer_Attributes) error {
	return c.call(ctx, leader.Address, consensusService, "BulkChangeConfig", &wire.BulkChangeConfigRequest{
		ServerUuid: leader.UUID,
		TabletId:   tablet,
		Changes:    []*wire.BulkChangeConfigRequest_Change{modifyPeer(uuid, marks)},
	}, &wire.Outcome{})
}
