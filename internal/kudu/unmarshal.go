package kudu

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Two bytes of an answer can become a hundred in memory, so its size is not limit enough.
// The densest real answer, a tserver's Raft configs, has about 15 parts for each replica.
const maxParts = 1_000_000

func unmarshal(encoded []byte, into proto.Message) error {
	if countParts(encoded, into.ProtoReflect().Descriptor()) > maxParts {
		return fmt.Errorf("the answer has more than %d parts", maxParts)
	}
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(encoded, into); err != nil {
		return fmt.Errorf("not Kudu's protocol: %w", err)
	}
	return nil
}

// countParts counts the messages and list entries that decoding would allocate, up to the first malformed field.
func countParts(encoded []byte, message protoreflect.MessageDescriptor) (parts int) {
	for len(encoded) > 0 && parts <= maxParts {
		number, kind, size := protowire.ConsumeField(encoded)
		if size < 0 {
			break
		}
		var content []byte
		if kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(encoded)
			content, _ = protowire.ConsumeBytes(encoded[tagSize:])
		}
		switch field := message.Fields().ByNumber(number); {
		case field == nil:
		case field.Message() != nil:
			parts += 1 + countParts(content, field.Message())
		case field.IsPacked():
			parts += max(1, len(content))
		case field.IsList():
			parts++
		}
		encoded = encoded[size:]
	}
	return parts
}
