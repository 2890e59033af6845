package kudu

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

// Server is one server identity. A call that takes it fails if another UUID answers at the address.
type Server struct {
	UUID    string
	Address string
}

// CheckIdentity fails unless the server answers at its address with its UUID.
func (c *Client) CheckIdentity(ctx context.Context, server Server) error {
	response := &wire.GetStatusResponse{}
	if err := c.call(ctx, server.Address, genericService, "GetStatus", &wire.Empty{}, response); err != nil {
		return err
	}
	if uuid := response.GetStatus().GetInstance().GetUuid(); uuid != server.UUID {
		return fmt.Errorf("%s now has UUID %s, not %s", server.Address, uuid, server.UUID)
	}
	return nil
}

// Flag is the state of a flag on a running server.
type Flag struct {
	Value     string
	IsDefault bool
	Runtime   bool
	Unsafe    bool
}

// Flags returns those of the named flags that the server has or, given no names, all that were set.
func (c *Client) Flags(ctx context.Context, address string, names []string) (map[string]Flag, error) {
	flags := map[string]Flag{}
	response := &wire.GetFlagsResponse{}
	if err := c.call(ctx, address, genericService, "GetFlags", &wire.GetFlagsRequest{Names: names}, response); err != nil {
		return nil, err
	}
	for _, flag := range response.GetFlags() {
		flags[flag.GetName()] = Flag{flag.GetValue(), flag.GetIsDefault(), slices.Contains(flag.GetTags(), "runtime"), slices.Contains(flag.GetTags(), "unsafe")}
	}
	return flags, nil
}

// SetFlag changes a flag until the server restarts. Kudu refuses one that is not safe to change while it runs.
func (c *Client) SetFlag(ctx context.Context, address, name, value string) error {
	request := &wire.SetFlagRequest{Name: name, Value: &value, RunConsistencyCheck: true}
	response := &wire.SetFlagResponse{}
	if err := c.call(ctx, address, genericService, "SetFlag", request, response); err != nil {
		return err
	}
	if response.GetResult() != wire.SetFlagResponse_SUCCESS {
		return fmt.Errorf("%s refused --%s=%q: %s", address, name, value, cmp.Or(string(response.GetMessage()), response.GetResult().String()))
	}
	return nil
}
