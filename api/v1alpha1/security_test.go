package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKerberosNeedsUsersUnlessItWasStoredWithoutThem(t *testing.T) {
	a := newAdmission(t)
	kerberized := func(more string) map[string]any {
		return a.object("demo", "hibernated: true, security: {kerberos: {realm: R, keytabSecretName: s, configMapName: c"+more+"}}")
	}
	const refusal = "users must say who"
	require.ErrorContains(t, a.admit(kerberized(""), nil), refusal)
	require.ErrorContains(t, a.admit(kerberized(""), a.object("demo", "hibernated: true")), refusal)
	require.ErrorContains(t, a.admit(kerberized(", users: []"), kerberized(", users: [spark]")), refusal)
	require.NoError(t, a.admit(kerberized(`, users: ["*"]`), nil))
	require.NoError(t, a.admit(kerberized(", superusers: [ada]"), kerberized("")))
}
