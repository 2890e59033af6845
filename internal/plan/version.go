package plan

import (
	"regexp"
	"slices"
	"strconv"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const oldestMinor = 17

var versionPattern = regexp.MustCompile(`^v?1\.(\d{1,4})(\.\d+)?($|[-_+])`)

// minorOf reads a version, or a tag such as 1.18.1-ubuntu. It returns 0 for anything else.
func minorOf(text string) int {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1])
	return minor
}

func (v *view) versionOf(server cluster.Server) string {
	if master, answers := v.Kudu.MasterAt(server.Address); answers {
		return master.Version
	}
	tserver, _ := v.Kudu.TServerAt(server.Address)
	return tserver.Version
}

// wantedMinor believes a server that runs the image before its tag, which may say nothing.
func (v *view) wantedMinor() int {
	for _, server := range v.Existing(cluster.Roles...) {
		if pod := server.Pod; pod.Ready() && pod.Started.Image == v.Spec.Image.Reference() && v.Kudu.ReadAt.After(pod.Since) && minorOf(v.versionOf(server)) > 0 {
			return minorOf(v.versionOf(server))
		}
	}
	return minorOf(v.Spec.Image.Tag)
}

// commonVersion is the version that every server runs, or empty.
func (v *view) commonVersion() string {
	var versions []string
	for _, server := range v.everyRunning() {
		versions = append(versions, v.versionOf(server))
	}
	if versions = slices.Compact(versions); !v.led() || len(versions) != 1 {
		return ""
	}
	return versions[0]
}

// versionRefusal compares with the last finished upgrade, so that one that is half done can be reverted.
func (v *view) versionRefusal() *Stall {
	const reason = "UnsupportedVersion"
	const override = "spec.image.allowUnsupportedVersionChange overrides this."
	wanted, finished := v.wantedMinor(), minorOf(v.note(cluster.NoteVersion))
	image := v.Spec.Image.Reference()
	switch {
	case wanted == 0:
	case wanted < oldestMinor:
		return stalled(reason, "Image %s is taken to be Kudu 1.%d, but the chart's flags need 1.%d or later. Change spec.image.", image, wanted, oldestMinor)
	case finished == 0 || v.Spec.Image.AllowUnsupportedVersionChange:
	case wanted > finished+1:
		return stalled(reason, "Image %s would skip from Kudu 1.%d to 1.%d. Upgrade to 1.%d first. "+override, image, finished, wanted, finished+1)
	case wanted < finished:
		return stalled(reason, "Image %s would go back from Kudu 1.%d to 1.%d, which may not be able to read the data. Restore spec.image. "+override, image, finished, wanted)
	}
	return nil
}

// goesBack says that masters run a later version than is wanted. Going back undoes an upgrade in reverse.
func (v *view) goesBack() bool {
	wanted := v.wantedMinor()
	return wanted > 0 && slices.ContainsFunc(v.running(cluster.MasterRole), func(s cluster.Server) bool {
		return s.Pod != nil && s.Pod.Started.Image != v.Spec.Image.Reference() && max(minorOf(v.versionOf(s)), minorOfImage(s.Pod.Started.Image)) > wanted
	})
}

var tagPattern = regexp.MustCompile(`:([^:/@]+)(@.*)?$`)

func minorOfImage(image string) int {
	if match := tagPattern.FindStringSubmatch(image); match != nil {
		return minorOf(match[1])
	}
	return 0
}

// heldImages keeps the second role's template as it is, so that a pod of it that is lost midway does not upgrade early.
func (v *view) heldImages() map[cluster.Role]string {
	goesFirst, waits := cluster.TServerRole, cluster.MasterRole
	if v.goesBack() {
		goesFirst, waits = waits, goesFirst
	}
	unfinished := slices.ContainsFunc(v.running(goesFirst), func(s cluster.Server) bool {
		return s.Pod != nil && s.Pod.Started.Image != v.Spec.Image.Reference()
	})
	// A role that has no working pod waits for nothing: the first could never catch up without it.
	working := slices.ContainsFunc(v.running(waits), func(s cluster.Server) bool { return s.Pod == nil || s.Pod.Fault == nil })
	for _, id := range v.Groups(waits) {
		if set := v.Group(id).Set; unfinished && working && set != nil && set.Start.Image != "" {
			return map[cluster.Role]string{waits: set.Start.Image}
		}
	}
	return nil
}
