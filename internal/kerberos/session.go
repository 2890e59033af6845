package kerberos

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/asnAppTag"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

const (
	// Kudu takes the first part as the user, who is a superuser. The second tells its log who called.
	client = service + "/kudu-operator"
	// A ticket is checked only while a connection is set up. Kerberos allows this much skew between clocks.
	ticketLifetime = 5 * time.Minute
	// Kerberos's object identifier in DER, and the mark of a login (RFC 4121, section 4.1).
	loginPrefix = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02" + "\x01\x00"
)

var sessionKeyType crypto.Aes256CtsHmacSha96

// Session is one login to one server. Only that server can read the ticket, and so learn the session's key.
type Session struct {
	// Token is the GSS-API token that opens the session.
	Token    []byte
	key      types.EncryptionKey
	sequence uint64
}

// Login begins a session with the server on host, under one of its key's Versions.
func (k *Keytab) Login(host string, version int) (*Session, error) {
	caller := types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, client)
	key, err := types.GenerateEncryptionKey(sessionKeyType)
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	ticket, err := k.seal(host, version, messages.EncTicketPart{
		Flags: types.NewKrbFlags(), Key: key, CRealm: k.realm, CName: caller, AuthTime: now, EndTime: now.Add(ticketLifetime),
	})
	if err != nil {
		return nil, fmt.Errorf("the keytab's key for %s is damaged", k.Principal(host))
	}
	authenticator, err := types.NewAuthenticator(k.realm, caller)
	if err != nil {
		return nil, err
	}
	// Sixteen empty bytes of channel bindings, which Kudu does in its own way, and then the wanted protection.
	wishes := append(binary.LittleEndian.AppendUint32(nil, 16), make([]byte, 16)...)
	wishes = binary.LittleEndian.AppendUint32(wishes, gssapi.ContextFlagInteg|gssapi.ContextFlagConf)
	authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: wishes}
	request, err := messages.NewAPReq(ticket, key, authenticator)
	if err != nil {
		return nil, err
	}
	encoded, err := request.Marshal()
	return &Session{asn1tools.AddASNAppTag(slices.Concat([]byte(loginPrefix), encoded), 0), key, uint64(authenticator.SeqNumber)}, err
}

// seal makes a ticket. The library's own function would give the session a key of the server's type, and gets one type's size wrong.
func (k *Keytab) seal(host string, version int, content messages.EncTicketPart) (messages.Ticket, error) {
	ticket := messages.Ticket{TktVNO: iana.PVNO, Realm: k.realm, SName: types.NewPrincipalName(nametype.KRB_NT_SRV_HST, service+"/"+host)}
	plain, err := asn1.Marshal(content)
	if err == nil {
		ticket.EncPart, err = crypto.GetEncryptedData(asn1tools.AddASNAppTag(plain, asnAppTag.EncTicketPart), k.keys[host][version], keyusage.KDC_REP_TICKET, version)
	}
	return ticket, err
}

// Sign wraps a message for the server.
func (s *Session) Sign(message []byte) ([]byte, error) {
	token := gssapi.WrapToken{EC: uint16(sessionKeyType.GetHMACBitLength() / 8), SndSeqNum: s.sequence, Payload: message}
	s.sequence++
	if err := token.SetCheckSum(s.key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil {
		return nil, err
	}
	return token.Marshal()
}

// Verify returns the message in a token, if the server signed it.
func (s *Session) Verify(signed []byte) ([]byte, error) {
	var token gssapi.WrapToken
	if token.Unmarshal(signed, true) == nil {
		if valid, _ := token.Verify(s.key, keyusage.GSSAPI_ACCEPTOR_SEAL); valid {
			return token.Payload, nil
		}
	}
	// The library's error holds the right signature.
	return nil, errors.New("the peer did not prove that it holds the server's Kerberos key")
}
