// Package api holds Keelson's kinds, their defaults and their validation. It does no I/O.
//
// Turn a YAML document into a value with [ParseConfig], [ParseLock], [ParsePlatform],
// [ParseSealedCredential] or [ParseRender]. Each adds the problems that it finds to a [Findings], and
// every part of the result knows its [Origin], so that later steps can point at the line that a person
// wrote. [Schemas] describes the same documents to editors.
//
// A few words have a fixed meaning here. The source tree is a folder of configs with one [Platform]. A
// config is a [DeliveryConfig], and its lock is its [DeliveryLock]. An account is one cluster. A
// reference is an artifact's name within its config. Keel is Spinnaker's service for managed delivery,
// whose files Keelson also reads.
//
// A struct field tagged `yaml:"-"` is not a field of the YAML. Parsing fills it in.
package api

// APIVersion is the apiVersion of every kind in this package.
const APIVersion = "keelson.dev/v1"

// The kinds of document.
const (
	KindConfig           = "DeliveryConfig"
	KindLock             = "DeliveryLock"
	KindPlatform         = "Platform"
	KindSealedCredential = "SealedCredential"
	KindPlugin           = "Plugin"
	KindRender           = "Render"
)

// AnnotationLocalConfig tells kpt and kustomize never to apply an object.
const AnnotationLocalConfig = "config.kubernetes.io/local-config"
