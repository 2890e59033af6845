package v1alpha1

// ReleaseReceipt holds digests, which only the build of the operator that wrote them can compare.
type ReleaseReceipt struct {
	// A digest of the operator, the chart and the values.
	Inputs string `json:"inputs"`
	// A digest of the versions of the release's objects.
	Objects string `json:"objects"`
}
