package cluster

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Pool returns a pool's settings: the spec's or, once it is removed from there, those that were
// recorded. It returns false if there are none, as for the masters and the base group.
func (s *Snapshot) Pool(id GroupID) (v1alpha1.Pool, bool) {
	if pool, wanted := s.Spec.TServer.Pools[id.Pool()]; wanted {
		return pool, true
	}
	if recorded := s.Group(id).Recorded; recorded != nil {
		return *recorded, true
	}
	return v1alpha1.Pool{}, false
}

// IsRemoved says that a group is a pool that the spec lacks.
func (s *Snapshot) IsRemoved(id GroupID) bool {
	_, wanted := s.Spec.TServer.Pools[id.Pool()]
	return id.Pool() != "" && !wanted
}

// Disks are the claims that each tserver of a group should have, by size.
type Disks struct {
	Data      Size
	DataDisks int32
	// WAL is nil if the log shares the first data claim.
	WAL *Size
}

// Size is the size of a claim, and the field of the spec that gives it.
type Size struct {
	resource.Quantity
	Setting string
}

// Disks returns what a pool asks for and inherits, or for any other group what tserver.storage does.
func (s *Snapshot) Disks(id GroupID) Disks {
	base := s.Spec.TServer.Storage
	pool, _ := s.Pool(id)
	own := cmp.Or(pool.Storage, &v1alpha1.PoolStorage{})
	disks := Disks{Data: Size{base.Size, "spec.tserver.storage.size"}, DataDisks: cmp.Or(own.DataDisks, base.DataDisks)}
	if own.Size != nil {
		disks.Data = Size{*own.Size, id.Path() + ".storage.size"}
	}
	if own.WAL != nil {
		disks.WAL = &Size{own.WAL.Size, id.Path() + ".storage.wal.size"}
	} else if base.WAL != nil {
		disks.WAL = &Size{base.WAL.Size, "spec.tserver.storage.wal.size"}
	}
	return disks
}
