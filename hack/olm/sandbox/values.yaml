# For OLM's own chart, in the sandbox.
namespace: olm
catalog_namespace: olm
operator_namespace: olm-operators
olm:
  image: {ref: "localhost:5000/olm"}
catalog:
  image: {ref: "localhost:5000/olm"}
  opmImageArgs: --opmImage=localhost:5000/opm
