package observe

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

// Without a client every call panics, each in the goroutine that makes it.
func TestPanicInAReadingIsThatClustersProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const bug = "a bug in the operator"
		reading := ReadKudu(t.Context(), nil, []string{"master:1"}, nil, Detail{})
		assert.Contains(t, reading.Masters[0].Problem, bug)
		assert.NotEmpty(t, reading.Problem)

		server := kudu.Server{UUID: "a", Address: "tserver:1"}
		survey := &kuduSurvey{tservers: map[string]*tserverReport{}}
		survey.greetings.Store(server, func() error { return nil })
		survey.addServer(server)
		survey.readTServers(t.Context())
		assert.Contains(t, survey.listTServers()[0].Problem, bug)

		assert.Empty(t, readPositions(t.Context(), nil, map[kudu.Server][]string{server: {"tablet"}}))
	})
}
