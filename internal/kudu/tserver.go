package kudu

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	freeSpaceMetric = "data_dirs_space_available_bytes"
	metricTimeout   = 2 * time.Second
	maxMetricBytes  = 1 << 20
)

// Replica is one entry of a tserver's own tablet list.
type Replica struct {
	Running bool
	Bytes   int64
	// Activity is Kudu's note on what the replica is doing. It changes as a copy or a WAL replay advances.
	Activity string
}

// Replicas returns what a tserver holds, by tablet ID, without tombstones.
func (c *Client) Replicas(ctx context.Context, address string) (map[string]Replica, error) {
	response := &wire.ListTabletsResponse{}
	if err := c.call(ctx, address, tserverService, "ListTablets", &wire.ListTabletsRequest{NeedSchema: new(false)}, response); err != nil {
		return nil, err
	}
	replicas := map[string]Replica{}
	for _, replica := range response.GetReplicas() {
		if status := replica.GetStatus(); status.GetDataState() != wire.ListTabletsResponse_TOMBSTONED {
			replicas[status.GetTabletId()] = Replica{
				Running:  status.GetState() == wire.ListTabletsResponse_RUNNING,
				Bytes:    status.GetBytesOnDisk(),
				Activity: string(status.GetLastStatus()),
			}
		}
	}
	return replicas, nil
}

// Quiescence is how far a tserver is from being idle.
type Quiescence struct {
	Quiescing bool
	Scanners  int
}

// Quiescence reads a tserver's state, and changes nothing. Scans are counted only
// while it quiesces, since Kudu writes a line to its log for each count.
func (c *Client) Quiescence(ctx context.Context, address string) (Quiescence, error) {
	response := &wire.QuiesceResponse{}
	err := c.call(ctx, address, adminService, "Quiesce", &wire.QuiesceRequest{}, response)
	if err == nil && response.GetQuiescing() {
		err = c.call(ctx, address, adminService, "Quiesce", &wire.QuiesceRequest{ReturnStats: true}, response)
	}
	return Quiescence{response.GetQuiescing(), int(response.GetScanners())}, err
}

// Quiesce makes a tserver give up its leaders and refuse new scans, or ends that. A restart ends it too.
func (c *Client) Quiesce(ctx context.Context, address string, on bool) error {
	return c.call(ctx, address, adminService, "Quiesce", &wire.QuiesceRequest{Quiesce: &on}, &wire.Outcome{})
}

// FreeBytes asks a server's web port for the free space of its data disks, which no RPC reports.
func (c *Client) FreeBytes(ctx context.Context, webAddress string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, metricTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+webAddress+"/metrics?types=server&metrics="+freeSpaceMetric, nil)
	if err != nil {
		return 0, err
	}
	// An http.Client would follow redirects, and let a dial outlive the request.
	stream, err := c.dialWeb(ctx, request)
	if err != nil {
		return 0, err
	}
	if err := request.Write(stream); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(stream, maxMetricBytes)), request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	var entities []struct {
		Metrics []struct {
			Name  string
			Value int64
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&entities); err != nil {
		return 0, fmt.Errorf("metrics of %s (%s): %w", webAddress, response.Status, err)
	}
	for _, entity := range entities {
		for _, metric := range entity.Metrics {
			// Kudu reports -1 for a disk that it cannot read.
			if metric.Name == freeSpaceMetric && metric.Value >= 0 {
				return metric.Value, nil
			}
		}
	}
	return 0, fmt.Errorf("%s does not report its free space", webAddress)
}
