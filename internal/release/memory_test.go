package release

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestWhenAFullPassIsNeeded(t *testing.T) {
	const period = 10 * time.Minute
	install := &libraryRun{versions: versions{"service": "1"}}
	empty := v1alpha1.ReleaseReceipt{Inputs: "a", Objects: versions{}.digest()}
	installed := v1alpha1.ReleaseReceipt{Inputs: "a", Objects: install.versions.digest()}
	edited := v1alpha1.ReleaseReceipt{Inputs: "b", Objects: installed.Objects}

	for name, check := range map[string]func(*testing.T, *Memory){
		"at once for new values": func(t *testing.T, m *Memory) {
			require.False(t, m.answers(edited))
		},
		"at once for drift, when the cache has caught up": func(t *testing.T, m *Memory) {
			require.True(t, m.answers(empty))
			require.True(t, m.answers(installed))
			require.False(t, m.answers(empty))
		},
		"soon for an object that the cache never shows": func(t *testing.T, m *Memory) {
			require.Equal(t, cacheLag, time.Until(m.Due()))
			time.Sleep(cacheLag)
			require.False(t, m.answers(empty))
		},
		"once a period, also after a restart": func(t *testing.T, m *Memory) {
			resumed := (&Releaser{period: period}).Resume(*m.Receipt(), nil)
			require.False(t, resumed.answers(empty))
			time.Sleep(period / 2)
			require.True(t, m.answers(installed))
			require.True(t, resumed.answers(installed))
			time.Sleep(period / 2)
			require.False(t, m.answers(installed))
			require.False(t, resumed.answers(installed))
		},
		"after a failure, which leaves no receipt": func(t *testing.T, m *Memory) {
			m.keep(edited, install, errors.New("refused"), period)
			require.Nil(t, m.Receipt())
			require.True(t, m.answers(edited))
			require.False(t, m.answers(installed))
			time.Sleep(firstRetry)
			require.False(t, m.answers(edited))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var m Memory
				require.False(t, m.answers(empty))
				m.keep(empty, install, nil, period)
				check(t, &m)
			})
		})
	}
}
