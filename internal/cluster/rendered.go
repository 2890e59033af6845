package cluster

import "kuduoperator.io/kudu-operator/api/v1alpha1"

// Held are the chart values that the operator works out, where following the
// spec at once would not be safe.
type Held struct {
	// Masters and TServers are the numbers of pods of the masters and of the base group.
	Masters, TServers int
	// The numbers of Services also cover servers that are gone but may still be dialled.
	MasterServices, TServerServices int
	// Pools holds the same for each pool, by name.
	Pools map[string]HeldPool
	// TargetTServers is the count that the default replication factor follows.
	TargetTServers int

	// Locations holds what the masters are told of each tserver, by name. One that is missing cannot register.
	Locations map[string]string

	// MasterList holds the ordinals in the masters' own address list.
	MasterList []int
	// PublishedMasters is the number of masters that tservers and clients are given.
	PublishedMasters int
	// MayFound lets masters without a catalog found a cluster.
	MayFound bool
	// MayJoin is the ordinal of the one master without a catalog that may copy the others', or NoMaster.
	MayJoin int

	// RebalanceRun is the number of the run of Kudu's rebalancer to render, or zero.
	RebalanceRun int

	// Images holds the image of a role that must wait for the other's upgrade.
	Images map[Role]string

	// Assigned holds the outside addresses that the chart cannot know, by pod name.
	Assigned map[string]Assigned
}

// HeldPool is what is rendered of one pool.
type HeldPool struct {
	TServers, Services int
	// Removed holds the settings of a pool that the spec lacks, while it has servers to drain.
	Removed *v1alpha1.Pool
}

// NoMaster stands in for an ordinal.
const NoMaster = -1

// Rendered is what the release that was last applied asks of each group.
type Rendered map[GroupID]Start

// A container reads its flags from the ConfigMap, which may be older or newer than its pod. So the
// flags include a digest of themselves, in one that changes nothing and that Kudu can be asked for.
const (
	// FlagsMarkFlag lists the names that are no error if Kudu lacks such a flag.
	FlagsMarkFlag   = "undefok"
	FlagsMarkPrefix = "flags_digest_"
)

// Start is what a server starts with.
type Start struct {
	Image string `json:"image"`
	// Template is a digest of the pod template, and Asked one of the settings
	// that shape it. If only Template differs, a new chart is the cause.
	Template string `json:"template"`
	Asked    string `json:"asked"`
	// References is the digest of the Secrets and ConfigMaps that the pod uses.
	References string `json:"references,omitempty"`
	// Security is the digest of the credentials, and KeyVersions has each ordinal's Kerberos key.
	Security    string `json:"security,omitempty"`
	KeyVersions []int  `json:"keyVersions,omitempty"`
	// Flags holds Kudu's flags by name, and AskedFlags names those that the spec sets.
	Flags      map[string]string `json:"flags"`
	AskedFlags []string          `json:"askedFlags,omitempty"`
	// Masters is the number of masters that a tserver reports to.
	Masters int `json:"masters,omitempty"`
	// Suspend is the pod that starts without Kudu.
	Suspend string `json:"suspend,omitempty"`
}
