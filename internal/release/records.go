package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// records is Helm's storage for one run of the library, which asks the same question many times.
// It writes Helm's Secrets itself, since Helm's choice of compression takes a tenth of an install's CPU.
type records struct {
	driver.Driver
	secrets client.Writer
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

// The writes take no context, so that a shutdown does not leave a finished operation recorded as pending.

func (r *records) Create(key string, record *release.Release) error {
	clear(r.answers)
	secret, err := secretOf(key, record, "createdAt")
	if err != nil {
		return err
	}
	if err = r.secrets.Create(context.Background(), secret); apierrors.IsAlreadyExists(err) {
		return driver.ErrReleaseExists
	}
	return err
}

func (r *records) Update(key string, record *release.Release) error {
	clear(r.answers)
	secret, err := secretOf(key, record, "modifiedAt")
	if err != nil {
		return err
	}
	return r.secrets.Update(context.Background(), secret)
}

func (r *records) Delete(key string) (*release.Release, error) {
	clear(r.answers)
	return r.Driver.Delete(key)
}

// secretOf leaves out the chart's templates, files and schema. They are most
// of a record, and Helm never renders from one: even a rollback takes the manifest.
func secretOf(key string, record *release.Release, timeLabel string) (*corev1.Secret, error) {
	slim := *record
	slim.Chart = &chart.Chart{Metadata: record.Chart.Metadata, Values: record.Chart.Values}
	packed, err := pack(&slim)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: key, Labels: labels.Merge(record.Labels, labels.Set{
			"owner":   "helm",
			"name":    record.Name,
			"version": strconv.Itoa(record.Version),
			"status":  record.Info.Status.String(),
			timeLabel: strconv.FormatInt(time.Now().Unix(), 10),
		})},
		Type: "helm.sh/release.v1",
		Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed)},
	}, err
}

// A compressor takes over 1 MiB, so there is only one.
var (
	compressor, _  = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	compressorTurn sync.Mutex
)

func pack(record *release.Release) ([]byte, error) {
	compressorTurn.Lock()
	defer compressorTurn.Unlock()
	var packed bytes.Buffer
	compressor.Reset(&packed)
	err := errors.Join(json.NewEncoder(compressor).Encode(record), compressor.Close())
	return packed.Bytes(), err
}
