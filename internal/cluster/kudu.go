// Package cluster holds the snapshot of one cluster: what Kubernetes and Kudu
// said at one moment. It does no I/O.
package cluster

import "time"

// Kudu is one reading of a Kudu cluster. A failed call never shows as an empty
// list: it sets Problem, here or on the server that did not answer.
type Kudu struct {
	// ReadAt is when the reading began, so all of it is at least that recent.
	ReadAt time.Time
	// Problem says why Tablets may lack a tablet or a part of its config. It
	// is empty only if the leader master listed every table, soft-deleted and
	// system ones too, and the leader of every tablet reported its config.
	Problem string
	// ClusterID is the leader master's, and empty while no master leads.
	ClusterID string
	Masters   []Master
	// MasterConfig is the union of the leader master's committed and pending
	// Raft config, sorted by address. It is nil while no master leads.
	MasterConfig []MasterMember
	TServers     []TServer
	Tablets      []Tablet
	// LagKnown says that the tablets' Lagging was read.
	LagKnown bool
}

// MasterMember is one master's place in the masters' Raft config.
type MasterMember struct {
	UUID, Address string
	// Voter holds only once the promotion is committed. Lagging means what it does
	// for a tablet, or that the member has not stored the committed config.
	Voter, Lagging bool
}

// Flag is the state of a flag on a running server.
type Flag struct {
	// Value is in Kudu's spelling, and "<redacted>" for a secret.
	Value string
	// IsDefault says that Value is the default. Kudu reveals a default in no
	// other way, so resetting a flag takes a value noted earlier, or a restart.
	IsDefault bool
	// Runtime says that Kudu accepts a change without a restart.
	Runtime bool
	// Unsafe says that Kudu starts with it only if unlock_unsafe_flags is set.
	Unsafe bool
}

// Master is one configured master.
type Master struct {
	// Address is the host and port in the master list.
	Address string
	// Problem says why the master did not answer; the fields below are then unset.
	Problem   string
	UUID      string
	ClusterID string
	Version   string
	// Role is Kudu's word for it: LEADER, FOLLOWER, LEARNER and so on.
	Role string
	// Flags holds those of the requested flags that the server has.
	Flags map[string]Flag
	// FlagsMark is its value of FlagsMarkFlag.
	FlagsMark string
	// Registered lists the UUIDs of the tservers that this master knows.
	Registered []string
	// Locations holds, by UUID, where this master has each of them.
	Locations map[string]string
}

// TServer is one tserver identity that a master knows or a config names. A
// server whose disk was wiped appears twice, with one address and two UUIDs.
// It has no cluster ID, since Kudu keeps that on the masters alone.
type TServer struct {
	UUID string
	// Address is the host and port that the server registered. It is empty
	// if nothing but a maintenance mark is left of the server.
	Address  string
	Location string
	Version  string
	// Registered says that the leader master knows the server.
	Registered bool
	// Silence is the time since the leader master last heard from it.
	Silence time.Duration
	// Maintenance was read before any tablet was, so no tablet placed earlier is missed.
	Maintenance bool

	// Problem says why this UUID did not answer at its address; the fields below are then unset.
	Problem   string
	Quiescing bool
	// Scanners counts the scans that are open, while it quiesces.
	Scanners int
	// Flags holds those of the requested flags that the server has.
	Flags map[string]Flag
	// FlagsMark is its value of FlagsMarkFlag.
	FlagsMark string
	// Replicas counts the server's own list without tombstones, whether or not the catalog knows them.
	Replicas int
	// Starting counts those of Replicas that are not running yet.
	Starting int
	Leaders  int
	Bytes    int64
	// FreeBytes is the free space of the data disks, or nil if the server does not say.
	FreeBytes *int64
}

// TabletHealth says how near a tablet is to losing its majority.
type TabletHealth string

// The states of a tablet. A move between healthy servers leaves it Healthy.
const (
	// Healthy has a leader and as many running voters as its table asks for.
	Healthy TabletHealth = "Healthy"
	// UnderReplicated has a leader and a running majority, but too few running voters.
	UnderReplicated TabletHealth = "UnderReplicated"
	// Unavailable has no leader or no running majority.
	Unavailable TabletHealth = "Unavailable"
)

// Tablet is one tablet of any table.
type Tablet struct {
	ID        string
	TableID   string
	TableName string
	// Hidden marks a tablet of a soft-deleted or system table.
	Hidden bool
	// Range is equal for the tablets of one range partition of a table.
	Range             string
	ReplicationFactor int
	// Bytes is the size of the largest replica.
	Bytes  int64
	Health TabletHealth
	// Leader is a UUID, or empty.
	Leader string
	// Members is the union of the committed and the pending config. With no
	// leader, it is what the master and the newest replica last knew.
	Members []Member
	// Lagging lists the members that are not running, cannot be asked, or lack
	// an entry that the leader had during the reading. With no leader, all do.
	Lagging []string
	// ByLog lists the running members of an unavailable tablet, the one with the newest log first. It is read with Lagging.
	ByLog []string
}

// Member is one server's place in a tablet's Raft config.
type Member struct {
	UUID  string
	Voter bool
	// Leaving is Kudu's replace mark: the member goes once another one votes in its place.
	Leaving bool
}

// MoverProgress is what the replica mover has left to do.
type MoverProgress struct {
	MovesLeft    int
	BytesLeft    int64
	HandoffsLeft int
	// Problem is the latest reason that a move could not go on, or empty.
	Problem string
}
