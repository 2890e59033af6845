// Package wire holds the messages of Kudu's RPC protocol that the client uses.
package wire

//go:generate protoc --go_out=. --go_opt=paths=source_relative kudu_rpc.proto kudu_server.proto kudu_master.proto kudu_tserver.proto
