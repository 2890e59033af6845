package kudu

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	codeTableNotFound    = 3
	codeTabletNotRunning = 9
	// A partition key starts with this many bytes for each hash dimension.
	hashBucketBytes = 4
)

// ErrTabletNotRunning means that a table has a tablet that is still being created, or just being dropped.
var ErrTabletNotRunning = errors.New("a tablet is not running")

const transactionTable = "kudu_system.kudu_transactions"

// Table is one table of the catalog.
type Table struct {
	ID                string
	Name              string
	ReplicationFactor int
	// Hidden marks a soft-deleted or system table, which Kudu's rebalancer does not see.
	Hidden bool
}

// Tablet is one tablet of the catalog.
type Tablet struct {
	ID string
	// Range is the start of the tablet's range partition, in hex.
	Range string
	// Peers is the last config that the master heard of, without marks or health.
	Peers []Peer
}

// Tables lists user, system and soft-deleted tables, in no order.
func (c *Client) Tables(ctx context.Context, leaderMaster string) ([]Table, error) {
	tables := map[string]Table{}
	// A table recalled between the first two calls is in neither, hence the third.
	for _, softDeleted := range []bool{false, true, false} {
		request := &wire.ListTablesRequest{
			Types:       []wire.ListTablesRequest_Type{wire.ListTablesRequest_USER, wire.ListTablesRequest_TRANSACTION_STATUS},
			SoftDeleted: softDeleted,
		}
		response := &wire.ListTablesResponse{}
		if err := c.call(ctx, leaderMaster, masterService, "ListTables", request, response); err != nil {
			return nil, err
		}
		for _, table := range response.GetTables() {
			name := strings.ToValidUTF8(string(table.GetName()), "\ufffd")
			hidden := softDeleted || name == transactionTable
			tables[table.GetId()] = Table{table.GetId(), name, int(table.GetReplicationFactor()), hidden}
		}
	}
	return slices.Collect(maps.Values(tables)), nil
}

// Tablets lists a table's tablets, about pageSize to a call. A dropped table has none.
func (c *Client) Tablets(ctx context.Context, leaderMaster, tableID string, pageSize uint32) ([]Tablet, error) {
	var tablets []Tablet
	seen := map[string]bool{}
	// Each page starts again at the last tablet of the one before, whose start
	// key is exact under any partition schema.
	limit := max(pageSize, 1) + 1
	for start := (*wire.PartitionKey)(nil); ; {
		page := &wire.GetTableLocationsResponse{}
		err := c.call(ctx, leaderMaster, masterService, "GetTableLocations", &wire.GetTableLocationsRequest{
			Table:         &wire.GetTableLocationsRequest_Table{Id: tableID},
			Start:         start,
			Limit:         limit,
			Replicas:      wire.GetTableLocationsRequest_ANY.Enum(),
			InternServers: true,
		}, page)
		switch refused, ok := errors.AsType[*refusal](err); {
		case ok && refused.code == codeTableNotFound:
			return nil, nil
		case ok && refused.code == codeTabletNotRunning:
			return nil, ErrTabletNotRunning
		case err != nil:
			return nil, err
		}
		before := len(tablets)
		for _, tablet := range page.GetTablets() {
			start = startKey(tablet.GetPartition())
			if seen[tablet.GetId()] {
				continue
			}
			seen[tablet.GetId()] = true
			peers, err := locatedPeers(tablet, page.GetServers())
			if err != nil {
				return nil, err
			}
			tablets = append(tablets, Tablet{tablet.GetId(), hex.EncodeToString(start.GetRange()), peers})
		}
		if len(page.GetTablets()) < int(limit) {
			return tablets, nil
		}
		if len(tablets) == before {
			return nil, fmt.Errorf("%s repeats a page of tablets", leaderMaster)
		}
	}
}

func startKey(partition *wire.GetTableLocationsResponse_Partition) *wire.PartitionKey {
	key := partition.GetStart()
	split := min(len(key), hashBucketBytes*len(partition.GetHashBuckets()))
	return &wire.PartitionKey{Hash: key[:split], Range: key[split:]}
}

func locatedPeers(tablet *wire.GetTableLocationsResponse_Tablet, servers []*wire.GetTableLocationsResponse_Server) ([]Peer, error) {
	var peers []Peer
	for _, replica := range tablet.GetReplicas() {
		if int(replica.GetServerIndex()) >= len(servers) {
			return nil, fmt.Errorf("tablet %s has a replica on a server that the master does not name", tablet.GetId())
		}
		server := servers[replica.GetServerIndex()]
		peers = append(peers, Peer{
			Server: Server{server.GetUuid(), firstAddress(server.GetRpcAddresses()...)},
			Voter:  replica.GetRole() == wire.Role_LEADER || replica.GetRole() == wire.Role_FOLLOWER,
		})
	}
	return peers, nil
}
