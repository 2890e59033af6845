package controller

// The operator's rights. It creates no pod itself and no RBAC object, and runs nothing in a pod.

// +kubebuilder:rbac:groups=kuduoperator.io,resources=kuduclusters,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=kuduoperator.io,resources=kuduclusters/status,verbs=update
// +kubebuilder:rbac:groups=kuduoperator.io,resources=kuduclusters/finalizers,verbs=update

// What the chart renders.
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services;configmaps;serviceaccounts,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies;ingresses,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes,verbs=get;create;update;patch;delete
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=podmonitors,verbs=get;create;update;patch;delete

// Helm keeps its releases in Secrets.
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;create;update;delete

// The servers and their disks.
// +kubebuilder:rbac:groups="",resources=pods;persistentvolumeclaims,verbs=list;watch;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=pods/eviction,verbs=create
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Whether a volume can grow, and whether its node is still there.
// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=get
// +kubebuilder:rbac:groups="",resources=nodes,verbs=list;watch
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=list;watch
