package release

import (
	"fmt"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
)

// records is Helm's storage for one run of the library, which asks the same question many times.
type records struct {
	driver.Driver
	answers map[string]answer
}

type answer struct {
	releases []*release.Release
	err      error
}

func (r *records) Query(labels map[string]string) ([]*release.Release, error) {
	question := fmt.Sprint(labels)
	known, asked := r.answers[question]
	if !asked {
		known.releases, known.err = r.Driver.Query(labels)
		r.answers[question] = known
	}
	return known.releases, known.err
}

func (r *records) Create(key string, record *release.Release) error {
	clear(r.answers)
	return r.Driver.Create(key, withoutSources(record))
}

func (r *records) Update(key string, record *release.Release) error {
	clear(r.answers)
	return r.Driver.Update(key, withoutSources(record))
}

func (r *records) Delete(key string) (*release.Release, error) {
	clear(r.answers)
	return r.Driver.Delete(key)
}

// withoutSources leaves out the chart's templates, files and schema. They are
// most of a record, and Helm never renders from one: even a rollback takes the manifest.
func withoutSources(record *release.Release) *release.Release {
	slim := *record
	slim.Chart = &chart.Chart{Metadata: record.Chart.Metadata, Values: record.Chart.Values}
	return &slim
}
