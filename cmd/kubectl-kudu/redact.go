package main

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	redacted = "REDACTED"
	// Looking for shorter values in all text would blot out ordinary words and numbers.
	shortestSecret = 6
	secretWords    = `passw|passphrase|secret|token|credential|private|(?:api|access).?key|authorization`
)

var (
	secretKey = regexp.MustCompile(`(?i)` + secretWords)
	// secretNameKey is a field that names a Secret.
	secretNameKey = regexp.MustCompile(`^(secretName|\w+SecretName|credentialsSecret)$`)
	// chartsVariable is one that the chart or the operator sets.
	chartsVariable = regexp.MustCompile(`^(KUDU_(HOST|MASTERS|USER_NAME|PRINCIPAL)|KRB5(_CONFIG|_CLIENT_KTNAME|CCNAME)|TABLES)$`)
	assignment     = regexp.MustCompile(`(?i)((?:` + secretWords + `)[-\w.]*=)[^\s"'\\]+`)
	urlLogin       = regexp.MustCompile(`(://)[^\s/@"']+(@)`)
	urlQuery       = regexp.MustCompile(`(https?://[^\s?"']+\?)[^\s"'\\]+`)
)

// redactor takes secrets out of a report in two rounds. It blanks the fields in which people put them, and then
// searches all text for what those held and for the content of the Secrets that the objects name.
type redactor struct {
	values, secretNames map[string]bool
}

func newRedactor() *redactor { return &redactor{map[string]bool{}, map[string]bool{}} }

// document writes JSON, which never breaks a value over several lines.
func (r *redactor) document(object any) string {
	text, err := json.MarshalIndent(r.walk("", object), "", "  ")
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (r *redactor) walk(key string, value any) any {
	switch value := value.(type) {
	case fields:
		return r.walkFields(key, value)
	case []any:
		if key == "command" || key == "args" {
			return []any{redacted}
		}
		for i, item := range value {
			value[i] = r.walk(key, item)
		}
	case string:
		var note fields
		switch {
		case secretNameKey.MatchString(key):
			r.secretNames[value] = true
		case key == "patch":
			return redacted
		case secretKey.MatchString(key):
			r.learn(value)
			return redacted
		// The operator's notes hold parts of the spec.
		case json.Unmarshal([]byte(value), &note) == nil && note != nil:
			return r.walk(key, note)
		}
	case int64, float64:
		if secretKey.MatchString(key) {
			return redacted
		}
	}
	return value
}

func (r *redactor) walkFields(key string, object fields) fields {
	delete(object, "managedFields")
	delete(object, corev1.LastAppliedConfigAnnotation)
	name, named := object["name"].(string)
	if named && slices.Contains([]string{"secret", "secretRef", "secretKeyRef"}, key) {
		r.secretNames[name] = true
	}
	// A variable or an HTTP header.
	if value, has := object["value"].(string); named && has && !chartsVariable.MatchString(name) {
		object["value"] = redacted
		r.learn(value)
	}
	for field, value := range object {
		object[field] = r.walk(field, value)
	}
	return object
}

func (r *redactor) learnSecret(data map[string][]byte) {
	for _, value := range data {
		r.learn(string(value))
		r.learn(base64.StdEncoding.EncodeToString(value))
	}
}

// learn also keeps each line, and JSON's spelling, since a log or an annotation may hold either.
func (r *redactor) learn(value string) {
	quoted, _ := json.Marshal(value)
	for _, form := range append(strings.Split(value, "\n"), value, string(quoted[1:len(quoted)-1])) {
		if form = strings.TrimSpace(form); len(form) >= shortestSecret && form != redacted {
			r.values[form] = true
		}
	}
}

func (r *redactor) scrubber() func(string) string {
	var pairs []string
	// The longest go first, or one that begins with another would keep its end.
	for _, value := range slices.SortedFunc(maps.Keys(r.values), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, redacted)
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = assignment.ReplaceAllString(known.Replace(text), "${1}"+redacted)
		return escape(urlQuery.ReplaceAllString(urlLogin.ReplaceAllString(text, "${1}"+redacted+"${2}"), "${1}"+redacted))
	}
}
