package kudu

import (
	"context"
	"fmt"
	"strings"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

// CatalogTablet is the ID of the one tablet that the masters hold.
const CatalogTablet = "00000000000000000000000000000000"

// Master is what a master says of itself.
type Master struct {
	UUID    string
	Version string
	Role    string
	// ClusterID is empty until the master has read it from the catalog and, if it leads, the rest of that too.
	ClusterID string
}

// Registration is what a master knows of a tserver.
type Registration struct {
	Server
	// Registered is false if the master holds nothing but a maintenance mark for the UUID.
	Registered bool
	Location   string
	Version    string
	Silence    time.Duration
	// Maintenance is current only on the leader.
	Maintenance bool
}

// Master fails until the master at address has opened its catalog.
func (c *Client) Master(ctx context.Context, address string) (Master, error) {
	response := &wire.GetMasterRegistrationResponse{}
	if err := c.call(ctx, address, masterService, "GetMasterRegistration", &wire.Empty{}, response); err != nil {
		return Master{}, err
	}
	master := Master{
		UUID:      response.GetInstance().GetUuid(),
		Version:   version(response.GetRegistration()),
		Role:      response.GetRole().String(),
		ClusterID: response.GetClusterId(),
	}
	// A new leader lists its tservers at once, with the maintenance marks of its last term. Of tables it tells only once it has loaded both.
	if response.GetRole() == wire.Role_LEADER {
		if _, err := c.Tablets(ctx, address, "no such table", 1); Refused(err) {
			master.ClusterID = ""
		} else if err != nil {
			return Master{}, err
		}
	}
	return master, nil
}

// TServers lists the tservers that one master knows. Each master keeps its own list.
func (c *Client) TServers(ctx context.Context, master string) ([]Registration, error) {
	response := &wire.ListTabletServersResponse{}
	if err := c.call(ctx, master, masterService, "ListTabletServers", &wire.ListTabletServersRequest{IncludeStates: true}, response); err != nil {
		return nil, err
	}
	var servers []Registration
	for _, server := range response.GetServers() {
		registration := server.GetRegistration()
		servers = append(servers, Registration{
			Server:      Server{server.GetInstance().GetUuid(), firstAddress(registration.GetRpcAddresses()...)},
			Registered:  registration != nil,
			Location:    server.GetLocation(),
			Version:     version(registration),
			Silence:     time.Duration(max(0, server.GetMillisSinceHeartbeat())) * time.Millisecond,
			Maintenance: server.GetState() == wire.ListTabletServersResponse_MAINTENANCE_MODE,
		})
	}
	return servers, nil
}

// SetMaintenance turns a tserver's maintenance mode on or off, whether or not it is registered.
func (c *Client) SetMaintenance(ctx context.Context, leaderMaster, uuid string, on bool) error {
	direction := wire.ChangeTServerStateRequest_EXIT_MAINTENANCE
	if on {
		direction = wire.ChangeTServerStateRequest_ENTER_MAINTENANCE
	}
	return c.call(ctx, leaderMaster, masterService, "ChangeTServerState", &wire.ChangeTServerStateRequest{
		Change:    &wire.ChangeTServerStateRequest_Change{Uuid: uuid, Direction: direction},
		IfMissing: wire.ChangeTServerStateRequest_ALLOW,
	}, &wire.Outcome{})
}

// UnregisterTServer makes one master forget a tserver, even one that it heard
// from a moment ago. An unknown UUID is success. A maintenance mark stays.
func (c *Client) UnregisterTServer(ctx context.Context, master, uuid string) error {
	return c.call(ctx, master, masterService, "UnregisterTServer", &wire.UnregisterTServerRequest{Uuid: uuid, Force: true}, &wire.Outcome{})
}

// MasterConfig returns the leader master's view of the masters' Raft group. It fails if leader no longer leads.
func (c *Client) MasterConfig(ctx context.Context, leader Server) (Consensus, error) {
	states, err := c.Consensus(ctx, leader, CatalogTablet)
	if err == nil && states[CatalogTablet].Leader != leader.UUID {
		err = fmt.Errorf("master %s is not the leader", leader.Address)
	}
	return states[CatalogTablet], err
}

// RemoveMaster takes a master, dead or alive, out of the Raft config. Kudu
// refuses the leader. A UUID that is no member is success.
func (c *Client) RemoveMaster(ctx context.Context, leaderAddress, address, uuid string) error {
	member, err := hostPort(address)
	if err != nil {
		return err
	}
	err = c.call(ctx, leaderAddress, masterService, "RemoveMaster", &wire.RemoveMasterRequest{Address: member, Uuid: uuid}, &wire.Outcome{})
	if Refused(err) && c.lacksMaster(ctx, leaderAddress, uuid) {
		return nil
	}
	return err
}

func (c *Client) lacksMaster(ctx context.Context, leaderAddress, uuid string) bool {
	leader, err := c.Master(ctx, leaderAddress)
	if err != nil {
		return false
	}
	config, err := c.MasterConfig(ctx, Server{leader.UUID, leaderAddress})
	_, member := config.Peer(uuid)
	return err == nil && !member
}

// StepDownMaster passes the masters' leadership to a voter, on the terms of TransferLeadership.
func (c *Client) StepDownMaster(ctx context.Context, leaderAddress, leaderUUID, successorUUID string) error {
	leader := Server{leaderUUID, leaderAddress}
	config, err := c.MasterConfig(ctx, leader)
	if err != nil {
		return err
	}
	successor, _ := config.Peer(successorUUID)
	if !successor.Voter {
		return fmt.Errorf("master %s cannot lead: it is not a voter", successorUUID)
	}
	return c.TransferLeadership(ctx, CatalogTablet, leader, successor.Server)
}

// version takes the number out of "kudu 1.18.1 (rev ...)".
func version(registration *wire.Registration) string {
	number, _, _ := strings.Cut(strings.TrimPrefix(registration.GetSoftwareVersion(), "kudu "), " ")
	return number
}
