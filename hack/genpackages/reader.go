package main

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"
)

// writeClusterReader keeps those of the operator's rules that concern no namespace.
func writeClusterReader() error {
	const source = "config/rbac/role.yaml"
	var role rbacv1.ClusterRole
	if err := read(source, &role); err != nil {
		return err
	}
	clusterScoped := clusterScopedResources()
	var rules []rbacv1.PolicyRule
	for _, rule := range role.Rules {
		rule.Resources = slices.DeleteFunc(rule.Resources, func(resource string) bool {
			resource, _, _ = strings.Cut(resource, "/")
			return !slices.ContainsFunc(rule.APIGroups, func(group string) bool {
				return clusterScoped[schema.GroupResource{Group: group, Resource: resource}]
			})
		})
		if len(rule.Resources) > 0 {
			rules = append(rules, rule)
		}
	}
	role.Name, role.Rules = role.Name+"-cluster-reader", rules
	text, err := yaml.Marshal(role)
	if err != nil {
		return err
	}
	return writeGenerated("config/namespaced/cluster-reader/role.yaml", source, text)
}

func clusterScopedResources() map[schema.GroupResource]bool {
	resources := map[schema.GroupResource]bool{}
	for kind := range scheme.Scheme.AllKnownTypes() {
		if resid.NewGvk(kind.Group, kind.Version, kind.Kind).IsClusterScoped() {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			resources[resource.GroupResource()] = true
		}
	}
	return resources
}
