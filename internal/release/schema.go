package release

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v3/pkg/chart"
)

const schemaURL = "file:///values.schema.json"

// valuesCheck judges values as Helm does, but compiles the chart's schema once and not at every render.
func valuesCheck(chart *chart.Chart) func(values map[string]any) error {
	compiled := sync.OnceValues(func() (*jsonschema.Schema, error) {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(chart.Schema))
		if err != nil {
			return nil, err
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource(schemaURL, document); err != nil {
			return nil, err
		}
		return compiler.Compile(schemaURL)
	})
	return func(values map[string]any) error {
		if chart.Schema == nil {
			return nil
		}
		schema, err := compiled()
		if err != nil {
			return fmt.Errorf("the chart's values.schema.json: %w", err)
		}
		if err := schema.Validate(values); err != nil {
			// The first line only names the schema.
			_, faults, _ := strings.Cut(err.Error(), "\n")
			return errors.New("the values do not fit the chart's schema:\n" + faults)
		}
		return nil
	}
}
