package kudu

import (
	"context"
	"fmt"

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

// Flag returns the running value of a flag.
func (c *Client) Flag(ctx context.Context, address, name string) (string, error) {
	response := &wire.GetFlagsResponse{}
	if err := c.call(ctx, address, genericService, "GetFlags", &wire.GetFlagsRequest{Names: []string{name}}, response); err != nil {
		return "", err
	}
	for _, flag := range response.GetFlags() {
		if flag.GetName() == name {
			return flag.GetValue(), nil
		}
	}
	return "", fmt.Errorf("%s has no flag --%s", address, name)
}

// SetFlag changes a flag until the server restarts. Kudu refuses one that is not safe to change while it runs.
func (c *Client) SetFlag(ctx context.Context, address, name, value string) error {
	request := &wire.SetFlagRequest{Name: name, Value: &value, RunConsistencyCheck: true}
	response := &wire.SetFlagResponse{}
	if err := c.call(ctx, address, genericService, "SetFlag", request, response); err != nil {
		return err
	}
	if response.GetResult() != wire.SetFlagResponse_SUCCESS {
		return fmt.Errorf("%s refused --%s=%q: %v %s", address, name, value, response.GetResult(), response.GetMessage())
	}
	return nil
}
