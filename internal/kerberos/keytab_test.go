package kerberos_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"kuduoperator.io/kudu-operator/internal/kerberos"
)

func sampleKeytab(t *testing.T) []byte {
	keys := keytab.New()
	add := func(name, realm string, version uint8, keyType int32) {
		require.NoError(t, keys.AddEntry(name, realm, "password", time.Unix(0, 0), version, keyType))
	}
	add("kudu/a", "OURS", 2, etypeID.AES128_CTS_HMAC_SHA1_96)
	add("kudu/a", "OURS", 3, etypeID.AES256_CTS_HMAC_SHA1_96)
	add("kudu/a", "OURS", 4, etypeID.RC4_HMAC)
	add("kudu/b", "THEIRS", 1, etypeID.AES128_CTS_HMAC_SHA1_96)
	add("HTTP/b", "OURS", 1, etypeID.AES128_CTS_HMAC_SHA1_96)
	file, err := keys.Marshal()
	require.NoError(t, err)
	return file
}

func TestOnlyKudusAESKeysInTheRealmAreUsed(t *testing.T) {
	keys, err := kerberos.ParseKeytab(sampleKeytab(t), "OURS")
	require.NoError(t, err)
	assert.Equal(t, []int{3, 2}, keys.Versions("a"))
	assert.Empty(t, keys.Versions("b"))
	assert.True(t, keys.BeginsWithServer)
	theirs, err := kerberos.ParseKeytab(sampleKeytab(t), "THEIRS")
	require.NoError(t, err)
	assert.False(t, theirs.BeginsWithServer)
	_, err = keys.Login("b", 1)
	require.Error(t, err)
	assert.Equal(t, "a keytab for OURS", fmt.Sprintf("%#v", keys))
}

func TestDamagedKeytabIsNeverQuotedAndCausesNoPanic(t *testing.T) {
	whole := sampleKeytab(t)
	rapid.Check(t, func(t *rapid.T) {
		file := slices.Clone(whole[:rapid.IntRange(1, len(whole)).Draw(t, "length")])
		for at, value := range rapid.MapOfN(rapid.IntRange(0, len(file)-1), rapid.Byte(), 0, 3).Draw(t, "damage") {
			file[at] = value
		}
		keys, err := kerberos.ParseKeytab(file, "OURS")
		if err != nil {
			require.EqualError(t, err, "it is not a keytab file")
		}
		for _, version := range keys.Versions("a") {
			if _, err := keys.Login("a", version); err != nil {
				require.EqualError(t, err, "the keytab's key for kudu/a@OURS is damaged")
			}
		}
	})
}

func TestSessionTakesOnlyTheServersSignature(t *testing.T) {
	keys, err := kerberos.ParseKeytab(sampleKeytab(t), "OURS")
	require.NoError(t, err)
	session, err := keys.Login("a", 3)
	require.NoError(t, err)
	own, err := session.Sign([]byte("hello"))
	require.NoError(t, err)
	// The third byte says who sent it.
	relabelled := slices.Concat(own[:2], []byte{1}, own[3:])
	for _, token := range [][]byte{nil, own, relabelled} {
		_, err := session.Verify(token)
		require.ErrorContains(t, err, "did not prove")
	}
}
