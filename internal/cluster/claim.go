package cluster

import (
	"strings"
	"time"
)

// Notes are the annotations that the operator keeps on claims, which outlive
// the KuduCluster. They are stored format.
const (
	// NoteClusterID is the ID of the cluster whose data the claim holds.
	NoteClusterID = "kuduoperator.io/cluster-id"
	// NoteMasters lists the ordinals in the masters' own address list, separated by commas.
	NoteMasters = "kuduoperator.io/masters"
	// NoteVersion is the Kudu version that all servers last ran together.
	NoteVersion = "kuduoperator.io/version"
	// NoteFormat is a Format as JSON.
	NoteFormat = "kuduoperator.io/format"
	// NoteMaintenance is the UUID that the operator put into maintenance mode.
	NoteMaintenance = "kuduoperator.io/maintenance"
	// NoteServerUUID is the UUID that the claim's server last answered with.
	NoteServerUUID = "kuduoperator.io/server-uuid"
	// NotePool is a pool's settings as JSON, by which it runs until it is drained. Its StatefulSet bears it too.
	NotePool = "kuduoperator.io/pool-settings"
	// NoteZone is the zone of the node on which a server last ran, or NoZone.
	NoteZone = "kuduoperator.io/zone"
	// NoteRetired is RetiredEmpty or RetiredUnseen.
	NoteRetired = "kuduoperator.io/retired"
)

// The values of NoteRetired.
const (
	// RetiredEmpty marks the claims of a server that was proven empty. They will be deleted.
	RetiredEmpty = "empty"
	// RetiredUnseen marks the claims of a dead server that no tablet needs. They are kept.
	RetiredUnseen = "unseen"
)

// Format is the part of a spec that Kudu has stored on its disks.
type Format struct {
	Version       int    `json:"version"`
	Namespace     string `json:"namespace"`
	ClusterDomain string `json:"clusterDomain"`
	MasterPort    int32  `json:"masterPort"`
	TServerPort   int32  `json:"tserverPort"`
	DataDisks     int32  `json:"dataDisks"`
	WALDisk       bool   `json:"walDisk"`
}

// Claim is one disk of a server.
type Claim struct {
	Name            string
	UID             string
	ResourceVersion string
	// Disk is the claim template's name: data-0, data-1 and so on, or wal.
	Disk    string
	Created time.Time
	// Labelled is false for a claim that a person made ahead of its server.
	Labelled bool
	// Restored says that its volume is filled from a snapshot or another claim.
	Restored bool
	Bound    bool
	Deleting bool
	// Request is the size asked for, and Capacity that of the bound volume, in bytes.
	Request, Capacity int64
	Class             string
	// ClassMissing and Expandable describe the StorageClass.
	ClassMissing, Expandable bool
	// ResizePendingSince is when the volume began to wait for its file system to grow, or zero.
	ResizePendingSince time.Time
	// Stranded says why no pod can be scheduled to its local volume, or is empty.
	Stranded string
	Notes    map[string]string
}

// HoldsData tells a data disk from a WAL disk.
func (c Claim) HoldsData() bool {
	return strings.HasPrefix(c.Disk, "data-")
}

// Note returns a note's value on the first claim that has it.
func (s Server) Note(key string) string {
	for _, claim := range s.Claims {
		if value := claim.Notes[key]; value != "" {
			return value
		}
	}
	return ""
}

// Retired returns the retirement mark, but only once every claim bears it.
func (s Server) Retired() string {
	mark := s.Note(NoteRetired)
	for _, claim := range s.Claims {
		if claim.Notes[NoteRetired] != mark {
			return ""
		}
	}
	return mark
}
