package placement

import "slices"

// layout numbers the open servers, those that are neither Draining nor Fixed,
// and their zones.
type layout struct {
	open    []Server
	zoneOf  []int      // by open server
	members [][]int    // by zone
	inZone  serverSets // the same as sets
	byID    map[string]standing
}

// standing is how a server takes part in a plan. Its index is negative unless
// it is open, and its zone is negative unless an open server shares it.
type standing struct {
	index, zone int
	draining    bool
}

func newLayout(servers []Server) *layout {
	l := &layout{byID: make(map[string]standing, len(servers))}
	var zones []string
	for _, server := range servers {
		if server.Draining || server.Fixed {
			continue
		}
		zone := slices.Index(zones, server.Zone)
		if zone < 0 {
			zone = len(zones)
			zones = append(zones, server.Zone)
			l.members = append(l.members, nil)
		}
		l.byID[server.ID] = standing{index: len(l.open), zone: zone}
		l.members[zone] = append(l.members[zone], len(l.open))
		l.zoneOf = append(l.zoneOf, zone)
		l.open = append(l.open, server)
	}
	l.inZone = l.newSets(len(zones))
	for server, zone := range l.zoneOf {
		l.inZone.add(zone, server)
	}
	for _, server := range servers {
		if server.Draining || server.Fixed {
			l.byID[server.ID] = standing{index: -1, zone: slices.Index(zones, server.Zone), draining: !server.Fixed}
		}
	}
	return l
}

// find treats an unknown server as Fixed, in no zone.
func (l *layout) find(id string) standing {
	if found, ok := l.byID[id]; ok {
		return found
	}
	return standing{index: -1, zone: -1}
}

// quotas says how many of a tablet's movable replicas each zone may take,
// beside those that stay. No zone gets half of the tablet unless there is no
// other way, and then the largest part is as small as it can be. The open
// servers must be able to hold the movable replicas.
func (l *layout) quotas(movable int, staying []standing) []int {
	quotas := make([]int, len(l.members))
	for limit := max(1, (movable+len(staying)-1)/2); ; limit++ {
		total := 0
		for zone, members := range l.members {
			allowed, free := limit, len(members)
			for _, replica := range staying {
				if replica.zone == zone {
					allowed--
					if replica.index >= 0 {
						free--
					}
				}
			}
			quotas[zone] = max(0, min(allowed, free))
			total += quotas[zone]
		}
		if total >= movable {
			return quotas
		}
	}
}

// shares spreads replicas over the open servers in fractions, as evenly as the
// quotas allow, and returns one server's part in each zone.
func (l *layout) shares(replicas int, quotas []int) []float64 {
	shares := make([]float64, len(l.members))
	for level := 0.0; ; {
		left, servers := replicas, 0
		for zone, members := range l.members {
			limit := float64(quotas[zone]) / float64(len(members))
			shares[zone] = min(level, limit)
			if limit <= level {
				left -= quotas[zone]
			} else {
				servers += len(members)
			}
		}
		if servers == 0 || float64(left)/float64(servers) <= level {
			return shares
		}
		level = float64(left) / float64(servers)
	}
}
