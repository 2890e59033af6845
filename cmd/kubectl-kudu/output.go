package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// format is the value of --output. It is empty for text.
type format string

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "string" }

func (f *format) Set(value string) error {
	if value != "json" && value != "yaml" {
		return errors.New("use json or yaml")
	}
	*f = format(value)
	return nil
}

func outputFlag(command *cobra.Command) *format {
	f := new(format)
	command.Flags().VarP(f, "output", "o", "Print json or yaml, and not text")
	completeChoices(command, "output", "json", "yaml")
	return f
}

func (s *session) print(f format, value any) error {
	text, err := json.MarshalIndent(value, "", "    ")
	if err != nil {
		return err
	}
	text = []byte(escape(string(text)) + "\n")
	if f == "yaml" {
		if text, err = yaml.JSONToYAML(text); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(s.out.file, string(text))
	return err
}

// printable gives an object the kind that a typed client drops, and drops what kubectl hides.
func (s *session) printable(object client.Object) client.Object {
	if kind, err := s.client.GroupVersionKindFor(object); err == nil {
		object.GetObjectKind().SetGroupVersionKind(kind)
	}
	object.SetManagedFields(nil)
	return object
}
