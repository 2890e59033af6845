package observe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Referenced objects are polled, since watching them would mean caching everyone's Secrets.
const referenceLifetime = 5 * time.Second

type referenceMemory struct {
	generation int64
	readAt     time.Time
	byRole     map[cluster.Role]cluster.References
}

// reference is a Secret or ConfigMap that a pod uses.
type reference struct {
	kind, name string
	optional   bool
	// keys are those that the pod sees, or empty for all.
	keys []string
}

func (k *Kubernetes) addReferences(ctx context.Context, s *cluster.Snapshot) error {
	if k.references.generation != s.Generation || s.Now.Sub(k.references.readAt) > referenceLifetime {
		memory := referenceMemory{s.Generation, s.Now, map[cluster.Role]cluster.References{}}
		for _, role := range cluster.Roles {
			var err error
			if memory.byRole[role], err = k.readReferences(ctx, s.Namespace, referencesOf(s.Name, s.Settings(role))); err != nil {
				return err
			}
		}
		k.references = memory
	}
	for role, references := range k.references.byRole {
		s.Group(cluster.GroupID(role)).References = references
	}
	return nil
}

func (k *Kubernetes) readReferences(ctx context.Context, namespace string, references []reference) (cluster.References, error) {
	var read cluster.References
	hash := sha256.New()
	for _, ref := range references {
		content, salt, err := k.readContent(ctx, client.ObjectKey{Namespace: namespace, Name: ref.name}, ref.kind)
		if apierrors.IsNotFound(err) && !ref.optional {
			read.Missing = fmt.Sprintf("%s %q", ref.kind, ref.name)
		} else if client.IgnoreNotFound(err) != nil {
			return read, err
		}
		for key := range content {
			if len(ref.keys) > 0 && !slices.Contains(ref.keys, key) {
				delete(content, key)
			}
		}
		hash.Write(fmt.Appendf(nil, "%q %q\n", salt, content))
		read.Digest = hex.EncodeToString(hash.Sum(nil)[:8])
	}
	return read, nil
}

// readContent gives a Secret's UID as its salt, so that someone who can only read pods cannot test guesses against the digest.
func (k *Kubernetes) readContent(ctx context.Context, key client.ObjectKey, kind string) (content map[string][]byte, salt string, err error) {
	if kind == "Secret" {
		var secret corev1.Secret
		err = k.Live.Get(ctx, key, &secret)
		return secret.Data, string(secret.UID), err
	}
	var configMap corev1.ConfigMap
	err = k.Live.Get(ctx, key, &configMap)
	content = map[string][]byte{}
	for name, value := range configMap.Data {
		content[name] = []byte(value)
	}
	for name, value := range configMap.BinaryData {
		content[name] = value
	}
	return content, "", err
}

func referencesOf(clusterName string, settings v1alpha1.Server) []reference {
	var references []reference
	add := func(kind, name string, optional *bool, items ...corev1.KeyToPath) {
		ref := reference{kind: kind, name: name, optional: ptr.Deref(optional, false)}
		for _, item := range items {
			ref.keys = append(ref.keys, item.Key)
		}
		// The chart's own ConfigMaps cannot exist before the release does.
		own := kind == "ConfigMap" && (name == clusterName+"-connection" || name == clusterName+"-config")
		if name != "" && !own {
			references = append(references, ref)
		}
	}
	for _, container := range slices.Concat([]corev1.Container{{Env: settings.ExtraEnv}}, settings.InitContainers, settings.Sidecars) {
		for _, env := range container.Env {
			from := cmp.Or(env.ValueFrom, &corev1.EnvVarSource{})
			if ref := from.SecretKeyRef; ref != nil {
				add("Secret", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
			}
			if ref := from.ConfigMapKeyRef; ref != nil {
				add("ConfigMap", ref.Name, ref.Optional, corev1.KeyToPath{Key: ref.Key})
			}
		}
		for _, from := range container.EnvFrom {
			if ref := from.SecretRef; ref != nil {
				add("Secret", ref.Name, ref.Optional)
			}
			if ref := from.ConfigMapRef; ref != nil {
				add("ConfigMap", ref.Name, ref.Optional)
			}
		}
	}
	for _, volume := range settings.ExtraVolumes {
		if ref := volume.Secret; ref != nil {
			add("Secret", ref.SecretName, ref.Optional, ref.Items...)
		}
		if ref := volume.ConfigMap; ref != nil {
			add("ConfigMap", ref.Name, ref.Optional, ref.Items...)
		}
		for _, source := range cmp.Or(volume.Projected, &corev1.ProjectedVolumeSource{}).Sources {
			if ref := source.Secret; ref != nil {
				add("Secret", ref.Name, ref.Optional, ref.Items...)
			}
			if ref := source.ConfigMap; ref != nil {
				add("ConfigMap", ref.Name, ref.Optional, ref.Items...)
			}
		}
	}
	return references
}
