// Package placement decides which server holds and leads each tablet. It does
// no I/O, and the same input always gives the same plan.
package placement

import "fmt"

// Server is a tablet server.
type Server struct {
	ID, Zone string
	// Draining servers must end empty.
	Draining bool
	// Fixed servers neither gain nor lose replicas or leaders, and are left out of evenness.
	Fixed bool
	// Room is the bytes that the server may still take. It may be negative.
	Room int64
}

// Tablet is a tablet, with the IDs of the servers that hold it. Leader is
// empty while it has none.
type Tablet struct {
	ID, Table, Range string
	Bytes            int64
	Replicas         []string
	Leader           string
	// Hidden tablets, those of soft-deleted and system tables, are unknown to
	// Kudu's own rebalancer. Servers are made even both with and without them.
	Hidden bool
}

// Move replaces a tablet's replica on one server with a copy on another.
type Move struct {
	Tablet, From, To string
	Bytes            int64
}

// Handoff passes a tablet's leadership to another of its replicas.
type Handoff struct {
	Tablet, From, To string
}

// TooFewServersError reports a table with more replicas than there are servers left to hold them.
type TooFewServersError struct {
	Table             string
	Replicas, Servers int
}

func (e *TooFewServersError) Error() string {
	return fmt.Sprintf("table %q has %d replicas, but only %d servers can hold them", e.Table, e.Replicas, e.Servers)
}

// NoRoomError reports a drain that does not fit. Needed is the bytes that must
// move, and Room is the room on the servers that may take them.
type NoRoomError struct {
	Needed, Room int64
}

func (e *NoRoomError) Error() string {
	return fmt.Sprintf("%d bytes of replicas do not fit on the servers that may take them, which have room for %d", e.Needed, e.Room)
}
