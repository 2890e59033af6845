package plan

import (
	"fmt"
	"hash/crc32"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// refreshMasterFiles makes the masters' pods see a changed list, permission or location at once.
func (v *view) refreshMasterFiles() {
	task := Task{Name: "RefreshMasterFiles"}
	for _, server := range v.mastersWithOldFiles() {
		task.Actions = append(task.Actions, NotePod{server, cluster.PodMasterFiles, v.masterFiles()})
	}
	if v.schedule(task) {
		v.Unsettled = "Updating the masters' files"
	}
}

func (v *view) mastersWithOldFiles() []cluster.Server {
	return filter(v.running(cluster.MasterRole), func(s cluster.Server) bool {
		return s.Pod != nil && !s.Pod.Deleting && s.Pod.MasterFiles != v.masterFiles()
	})
}

func (v *view) masterFiles() string {
	files := fmt.Sprintf("masters=%s mayFound=%t mayJoin=%d", formatOrdinals(v.held.MasterList), v.held.MayFound, v.held.MayJoin)
	if len(v.held.Locations) > 0 {
		files += fmt.Sprintf(" locations=%08x", crc32.ChecksumIEEE([]byte(toJSON(v.held.Locations))))
	}
	return files
}

// awaitMasterFiles keeps any master's list from being two changes behind.
func (v *view) awaitMasterFiles() *turn {
	if old := v.mastersWithOldFiles(); len(old) > 0 {
		return waiting("Waiting for %s to get the masters' list", old[0].Name)
	}
	return nil
}
