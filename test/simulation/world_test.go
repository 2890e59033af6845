package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const (
	tick     = 5 * time.Second
	diskSize = 10 << 30
	// Kudu takes the first flag while it runs, and the second only as it starts.
	liveFlag, startFlag = "live", "start"
	replicasFlag        = "default_num_replicas"
)

var (
	zones  = []string{"a", "b", "c"}
	pools  = []string{"fast", "zoned"}
	groups = []cluster.GroupID{cluster.MasterGroup, cluster.BaseGroup, cluster.PoolGroup(pools[0]), cluster.PoolGroup(pools[1])}
)

// world is the truth. Nothing in it depends on the order of a map or on the clock, so a seed always gives the same history.
type world struct {
	random *rand.Rand
	now    time.Time
	serial int
	// stormy says that faults may happen, and faultAt is when one last took a server down.
	stormy  bool
	faultAt time.Time
	log     func(format string, args ...any)
	counts  map[string]int

	// The KuduCluster, and what users have asked of it.
	created    time.Time
	generation int64
	spec       *v1alpha1.KuduClusterSpec
	earlier    *v1alpha1.KuduClusterSpec
	status     v1alpha1.KuduClusterStatus
	requests   []*v1alpha1.KuduOperation

	// The release.
	files    *files
	sets     map[cluster.GroupID]*statefulSet
	services map[cluster.GroupID]int
	servers  []*server

	// Kudu. The catalog is the masters' Raft group.
	catalog   *raft
	tablets   []*raft
	instances []*instance

	operator *operator
}

func newWorld(seed uint64) *world {
	w := &world{
		random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), counts: map[string]int{},
		sets: map[cluster.GroupID]*statefulSet{}, services: map[cluster.GroupID]int{}, catalog: &raft{name: "the catalog"}, operator: newOperator(),
	}
	size := *resource.NewQuantity(diskSize, resource.BinarySI)
	w.created, w.generation, w.spec = w.now, 1, &v1alpha1.KuduClusterSpec{
		Image: v1alpha1.Image{Repository: "kudu", Tag: "1.18.0"}, ClusterDomain: "local",
		Master:  v1alpha1.Master{Replicas: pick[int32](w, 1, 1, 3, 3, 3, 5), Storage: v1alpha1.MasterStorage{Size: size}},
		TServer: v1alpha1.TServer{Replicas: pick[int32](w, 3, 4, 5), Storage: v1alpha1.TServerStorage{Size: size, DataDisks: 1}, Pools: map[string]v1alpha1.Pool{}},
	}
	w.spec.Flags, w.earlier = v1alpha1.Flags{liveFlag: {Raw: []byte("0")}, startFlag: {Raw: []byte("0")}}, w.spec
	return w
}

// server is an ordinal of a group, whether or not anything of it exists.
type server struct {
	group         cluster.GroupID
	ordinal       int
	name, address string
	pod           *pod
	claims        []*claim
	// zone is that of its volumes, and kudu what they hold.
	zone string
	kudu *instance
	// downUntil keeps it from starting, as a node that is off does.
	downUntil time.Time
	outside   *cluster.Outside
}

func (s *server) isMaster() bool { return s.group == cluster.MasterGroup }

func (s *server) runs() bool { return s.kudu != nil && s.kudu.running }

// doomed says that its data goes as soon as its pod does.
func (s *server) doomed() bool {
	return slices.ContainsFunc(s.claims, func(c *claim) bool { return c.Deleting })
}

func (w *world) server(group cluster.GroupID, ordinal int) *server {
	found, ok := cluster.First(w.servers, func(s *server) bool { return s.ordinal == ordinal && s.group == group })
	if !ok {
		name := fmt.Sprintf("demo-%s-%d", group, ordinal)
		found = &server{group: group, ordinal: ordinal, name: name, address: name + ".db.svc.local:0"}
		w.servers = append(w.servers, found)
	}
	return found
}

func (w *world) serverAt(address string) *server {
	found, _ := cluster.First(w.servers, func(s *server) bool { return s.address == address })
	return found
}

func (w *world) newID(kind string) string {
	w.serial++
	return fmt.Sprintf("%s%04d", kind, w.serial)
}

// moment returns a time that is later than all before it.
func (w *world) moment() time.Time {
	w.now = w.now.Add(time.Millisecond)
	return w.now
}

// unlucky is true for so many calls in a hundred, until the faults stop.
func (w *world) unlucky(percent int) bool { return w.stormy && w.random.IntN(100) < percent }

// prompt is false where Kubernetes or Kudu takes another tick.
func (w *world) prompt() bool { return !w.unlucky(25) }

func (w *world) say(format string, args ...any) {
	if w.log != nil {
		w.log("%s "+format, append([]any{w.now.Format("15:04:05")}, args...)...)
	}
}

// pick returns one of the choices, or the zero value if there are none.
func pick[T any](w *world, choices ...T) (chosen T) {
	if len(choices) > 0 {
		chosen = choices[w.random.IntN(len(choices))]
	}
	return chosen
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, item := range list {
		if matches(item) {
			n++
		}
	}
	return n
}
