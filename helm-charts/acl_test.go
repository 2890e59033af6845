package helmcharts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoAccessListLeavesTheOperatorOut(t *testing.T) {
	for flags, want := range map[string]string{
		"superuser_acl: ada":                               "--superuser_acl=kudu,ada",
		"superuser_acl: 'ada,kudu'":                        "--superuser_acl=ada,kudu",
		"superuser_acl: '*'":                               "--superuser_acl=*",
		"ranger_config_path: /r":                           "--trusted_user_acl=kudu",
		"ranger_config_path: /r, trusted_user_acl: impala": "--trusted_user_acl=kudu,impala",
	} {
		assert.Contains(t, render(t, "master: {flags: {"+flags+"}}").flags("master"), want)
	}
}
