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

	"kuduoperator.io/kudu-operator/internal/kerberos"
)

func sampleKeytab(t testing.TB) []byte {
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

func FuzzDamagedKeytabIsNeverQuotedAndCausesNoPanic(f *testing.F) {
	whole := sampleKeytab(f)
	for length := range len(whole) + 1 {
		f.Add(whole[:length])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		keys, err := kerberos.ParseKeytab(file, "OURS")
		if err != nil {
			require.EqualError(t, err, "it is not a keytab file")
			require.Empty(t, keys.Versions("a"))
		}
		for _, version := range keys.Versions("a") {
			if _, err := keys.Login("a", version); err != nil {
				require.EqualError(t, err, "the keytab's key for kudu/a@OURS is damaged")
			}
		}
	})
}

func FuzzNoTokenPassesWithoutTheSessionsKey(f *testing.F) {
	keys, err := kerberos.ParseKeytab(sampleKeytab(f), "OURS")
	require.NoError(f, err)
	session, err := keys.Login("a", 3)
	require.NoError(f, err)
	own, err := session.Sign([]byte("hello"))
	require.NoError(f, err)
	// The third byte says who sent it.
	for _, token := range [][]byte{nil, own, slices.Concat(own[:2], []byte{1}, own[3:])} {
		f.Add(token)
	}
	f.Fuzz(func(t *testing.T, token []byte) {
		_, err := session.Verify(token)
		require.ErrorContains(t, err, "did not prove")
	})
}
