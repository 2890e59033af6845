package helmcharts_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	catalogID     = "00000000000000000000000000000000"
	tabletMeta    = "data-0/wal/tablet-meta/" + catalogID
	consensusMeta = "data-0/wal/consensus-meta/" + catalogID

	founded = "operator: {mayFound: false}"
	joining = "operator: {mayFound: false, mayJoin: 1}"
)

var (
	// firstSteps are what a master's first start creates before it hears from the others.
	firstSteps = []string{
		"data-0/data/instance", "data-0/wal/instance", "data-0/wal/wals/", "data-0/wal/tablet-meta/",
		"data-0/wal/consensus-meta/", "data-0/data/data/block_manager_instance", tabletMeta,
	}
	wholeCatalog = slices.Concat(firstSteps, []string{consensusMeta, "data-0/wal/wals/" + catalogID + "/wal-000000001"})
)

func TestAMasterWithACatalogNeedsNoPermission(t *testing.T) {
	for _, values := range []string{founded, joining} {
		s := newServer(t, "demo-master-1", values)
		s.create(wholeCatalog...)
		s.write(consensusMeta, "  opid_index: -1\n")
		assert.Contains(t, s.start(), "--master_addresses="+addresses(3))
		assert.Empty(t, s.setAside(""))
	}
}

func TestOnlyAMasterThatMayJoinAddsItselfUnderTheOperator(t *testing.T) {
	for name, c := range map[string]struct {
		values, managed string
		disk            []string
		adds            bool
	}{
		"a founder":            {"", "true", nil, false},
		"a member":             {founded, "true", wholeCatalog, false},
		"a new one":            {joining, "true", nil, true},
		"one that is put back": {joining, "true", wholeCatalog, true},
		"with the chart alone": {founded, "false", wholeCatalog, true},
	} {
		s := newServer(t, "demo-master-1", c.values)
		s.create(c.disk...)
		s.write("config/managed", c.managed)
		assert.Equal(t, c.adds, !slices.Contains(s.start(), "--master_auto_join_cluster=false"), name)
	}
}

func TestAnEmptyMasterDoesNotStartWithoutPermission(t *testing.T) {
	for name, c := range map[string]struct{ pod, values string }{
		"in a founded cluster":      {"demo-master-1", founded},
		"while another may join":    {"demo-master-2", joining},
		"with nobody to join":       {"demo-master-0", "operator: {mayFound: false, mayJoin: 0, masterList: [0]}"},
		"before it is in the list":  {"demo-master-3", "operator: {mayFound: false, mayJoin: 3}"},
		"outside the founders list": {"demo-master-1", "operator: {mayFound: true, masterList: [0]}"},
	} {
		t.Run(name, func(t *testing.T) { newServer(t, c.pod, c.values).requireRefusal("EmptyMaster:") })
	}
}

func TestAnEmptyMasterRefusesAtOnceAndThenWaitsForAWhile(t *testing.T) {
	s := newServer(t, "demo-master-1", "operator: {mayFound: false, masterList: [0]}")
	s.program("sleep", `echo >>"$ROOT/slept"`)
	s.requireRefusal("EmptyMaster:")
	assert.NoFileExists(t, s.path("slept"))

	s.requireRefusal("EmptyMaster:")
	assert.Len(t, s.read("slept"), 120)

	s.program("sleep", `cd "$ROOT/config"; printf 1 >mayJoin; printf `+addresses(2)+` >masters; echo --fresh=1 >>master.flags`)
	assert.Subset(t, s.start(), []string{"--master_addresses=" + addresses(2), "--fresh=1"})
}

func TestAMasterThatLosesASecondDiskRefusesAtOnceAgain(t *testing.T) {
	s := newServer(t, "demo-master-1", founded)
	s.program("sleep", `echo >>"$ROOT/slept"`)
	s.requireRefusal("EmptyMaster:")
	s.create(wholeCatalog...)
	s.start()

	s.remove("data-0/wal")
	s.requireRefusal("EmptyMaster:")
	assert.NoFileExists(t, s.path("slept"))
}

func TestAnInterruptedFirstStartIsSetAside(t *testing.T) {
	for done := 1; done <= len(firstSteps); done++ {
		s := newServer(t, "demo-master-0", "")
		s.create(firstSteps[:done]...)
		s.start()
		assert.Len(t, s.setAside("instance"), min(done, 2))
		assert.NoDirExists(t, s.path("data-0/data"))
		assert.NoDirExists(t, s.path("data-0/wal"))
	}
}

func TestAnInterruptedSettingAsideIsFinished(t *testing.T) {
	s := newServer(t, "demo-master-0", "")
	s.create(firstSteps...)
	s.program("mv", `[[ $1 != */data ]] && command -p mv "$@"`)
	require.Error(t, s.container().Run())
	s.remove("bin/mv")
	s.start()
	assert.Len(t, s.setAside("instance"), 2)
}

func TestAMasterThatLostPartOfItsDiskCountsAsEmpty(t *testing.T) {
	for _, lost := range []string{"data-0/wal", "data-0/data", "data-0/wal/wals/" + catalogID, consensusMeta} {
		t.Run(lost, func(t *testing.T) {
			s := newServer(t, "demo-master-1", founded)
			s.create(wholeCatalog...)
			s.remove(lost)
			s.requireRefusal("EmptyMaster:")

			// Permission to found a cluster does not cover putting away what may be the only catalog.
			s.write("config/mayFound", "true")
			s.start()
			assert.Empty(t, s.setAside(""))

			s.write("config/mayJoin", "1")
			s.start()
			assert.NotEmpty(t, s.setAside("instance"))
		})
	}
}

func TestAJoiningMasterStartsOverUnlessItHasCopiedTheCatalog(t *testing.T) {
	for name, c := range map[string]struct {
		state, index string
		setAside     int
	}{
		"before the copy": {"READY", "-1", 2},
		"during the copy": {"COPYING", "7", 2},
		"after the copy":  {"READY", "7", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, "demo-master-1", joining)
			s.start()
			s.create(wholeCatalog...)
			s.write(tabletMeta, "tablet_data_state: TABLET_DATA_"+c.state+"\n")
			s.write(consensusMeta, "committed_config {\n  opid_index: "+c.index+"\n}\n")
			s.start()
			assert.Len(t, s.setAside("instance"), c.setAside)
		})
	}
}

func TestWithoutTheOperatorAMasterFoundsNothingOverExistingData(t *testing.T) {
	for program, c := range map[string]struct{ answer, evidence string }{
		"tserver": {`[[ $1 == demo-tserver-2.* ]] && ` + oneReplica, "demo-tserver-2.db.svc.cluster.local:7050 holds 1 replicas"},
		"web":     {`[[ $1 == demo-master-2.*:8051 ]] && echo '{"tablet_servers":[]}'`, "demo-master-2.db.svc.cluster.local:7051 has a catalog"},
	} {
		s := newServer(t, "demo-master-0", "")
		s.program(program, c.answer)
		s.requireRefusal("EmptyMaster: .*" + c.evidence)

		s.write("config/managed", "true")
		s.start()
	}
}

func TestAMasterWaitsForEveryTServerBeforeItFounds(t *testing.T) {
	s := newServer(t, "demo-master-0", "")
	s.program("web", `echo '{"error":"CatalogManager is not running"}'`)
	s.program("sleep", `echo >>"$ROOT/slept"`)
	s.create("slept")
	s.program("tserver", `[[ $1 != demo-tserver-1.* ]] || (($(wc -l <"$ROOT/slept") == 5)) && `+oneTombstone)
	s.start()
	assert.Len(t, s.read("slept"), 5)
}
