package postrender

import (
	"regexp"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const relatedImagePrefix = "RELATED_IMAGE_KUDU_"

var (
	publishedImage  = regexp.MustCompile(`^(?:docker\.io/)?apache/kudu:([^@]+)$`)
	notAlphanumeric = regexp.MustCompile(`[^A-Z0-9]`)
)

// RelatedImages picks, from an environment, the variables by which OLM names a mirror's image for a tag.
func RelatedImages(environment []string) map[string]string {
	images := map[string]string{}
	for _, variable := range environment {
		if name, image, _ := strings.Cut(variable, "="); strings.HasPrefix(name, relatedImagePrefix) && image != "" {
			images[name] = image
		}
	}
	return images
}

// noteImages goes by the image that the spec names, so that a new mirror restarts nothing.
func noteImages(m *manifest) error {
	for group, set := range m.statefulSets() {
		for _, container := range containers(set) {
			if image, _ := container["image"].(string); container["name"] == cluster.ContainerName {
				m.rendered[group] = cluster.Start{Image: image}
			}
		}
	}
	return nil
}

// mirrorImages replaces a tag only by the image of that same tag, and so never changes a version.
func mirrorImages(m *manifest) error {
	for _, object := range m.objects {
		for _, container := range containers(object) {
			image, _ := container["image"].(string)
			if match := publishedImage.FindStringSubmatch(image); match != nil {
				if mirrored, found := m.RelatedImages[relatedImagePrefix+notAlphanumeric.ReplaceAllString(strings.ToUpper(match[1]), "_")]; found {
					container["image"] = mirrored
				}
			}
		}
	}
	return nil
}
