package tls13

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
)

const (
	recordChangeCipher = 20
	recordAlert        = 21
	recordHandshake    = 22
	recordData         = 23

	headerBytes   = 5
	maxPlaintext  = 1 << 14
	maxCiphertext = maxPlaintext + 256
	// AES-GCM is safe for 2^24.5 records. Past this the connection ends, in place of a key update.
	maxRecords = 1 << 24
)

// Conn is an encrypted stream. One goroutine may read while another writes. Its first error is final.
type Conn struct {
	net.Conn
	// Certificate is the server's, in DER. The server has proved that it holds the key, and nothing more.
	Certificate []byte

	in, out           *trafficKey
	handshake, unread bytes.Buffer
}

// trafficKey protects the records of one direction.
type trafficKey struct {
	aead     cipher.AEAD
	iv       []byte
	sequence uint64
}

func newTrafficKey(secret []byte) *trafficKey {
	return &trafficKey{aead: must(cipher.NewGCM(must(aes.NewCipher(expand(secret, "key", nil, 16))))), iv: expand(secret, "iv", nil, 12)}
}

func (k *trafficKey) nextNonce() ([]byte, error) {
	if k.sequence == maxRecords {
		return nil, errors.New("the TLS key is used up")
	}
	nonce := slices.Clone(k.iv)
	binary.BigEndian.PutUint64(nonce[4:], binary.BigEndian.Uint64(nonce[4:])^k.sequence)
	k.sequence++
	return nonce, nil
}

// expand is HKDF-Expand-Label.
func expand(secret []byte, label string, context []byte, length int) []byte {
	info := slices.Concat([]byte{0, byte(length)}, counted(1, []byte("tls13 "+label)), counted(1, context))
	return must(hkdf.Expand(sha256.New, secret, string(info), length))
}

// must is for calls that fail only on a wrong size, where the sizes are constants.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// counted joins the parts, and puts their length before them in that many bytes.
func counted(lengthBytes int, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body)))[4-lengthBytes:], body...)
}

func recordHeader(kind byte, length int) []byte {
	return binary.BigEndian.AppendUint16([]byte{kind, 3, 3}, uint16(length))
}

func (c *Conn) writeRecord(kind byte, content []byte) error {
	record := append(recordHeader(kind, len(content)), content...)
	if c.out != nil {
		nonce, err := c.out.nextNonce()
		if err != nil {
			return err
		}
		header := recordHeader(recordData, len(content)+1+c.out.aead.Overhead())
		record = c.out.aead.Seal(slices.Clone(header), nonce, append(record[headerBytes:], kind), header)
	}
	_, err := c.Conn.Write(record)
	return err
}

// readRecord reads no byte past the record. Once there is a key, it returns only what that key protected.
func (c *Conn) readRecord() (kind byte, content []byte, err error) {
	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(c.Conn, header); err != nil {
		return 0, nil, err
	}
	kind, length := header[0], binary.BigEndian.Uint16(header[3:])
	if length > maxCiphertext {
		return 0, nil, errors.New("a TLS record is too long")
	}
	content = make([]byte, length)
	if _, err := io.ReadFull(c.Conn, content); err != nil {
		return 0, nil, err
	}
	if c.in != nil && kind != recordChangeCipher {
		if kind, content, err = c.in.open(header, content); err != nil {
			return 0, nil, err
		}
	}
	if kind == recordAlert && len(content) == 2 {
		if content[1] == 0 {
			return 0, nil, io.EOF
		}
		return 0, nil, fmt.Errorf("the server sent TLS alert %d", content[1])
	}
	return kind, content, nil
}

func (k *trafficKey) open(header, sealed []byte) (kind byte, content []byte, err error) {
	nonce, err := k.nextNonce()
	if err != nil {
		return 0, nil, err
	}
	padded, err := k.aead.Open(sealed[:0], nonce, sealed, header)
	if content = bytes.TrimRight(padded, "\x00"); err != nil || len(content) == 0 {
		return 0, nil, errors.New("a TLS record was altered")
	}
	return content[len(content)-1], content[:len(content)-1], nil
}

func (c *Conn) Read(p []byte) (int, error) {
	for c.unread.Len() == 0 {
		kind, content, err := c.readRecord()
		if err != nil {
			return 0, err
		}
		// Session tickets are dropped. So is a key update, after which the next record fails to open.
		if kind == recordData {
			c.unread.Write(content)
		} else if kind != recordHandshake {
			return 0, fmt.Errorf("an unexpected TLS record of type %d", kind)
		}
	}
	return c.unread.Read(p)
}

func (c *Conn) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, maxPlaintext) {
		if err := c.writeRecord(recordData, chunk); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}
