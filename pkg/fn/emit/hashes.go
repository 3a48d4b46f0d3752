package emit

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// checkHashes refuses objects that still ask for a hash, and removes the annotation
// by which hash-dependency marks the objects that it has handled.
func checkHashes(u *krm.Unit) {
	// hash-dependency skips objects until overlay has run. While a request is open, the error names the missing function instead.
	requestsOpen := slices.ContainsFunc(u.Objects, func(o *krm.Object) bool { return o.Request != nil && o.Request.Function != "emit" })
	for _, o := range u.Objects {
		switch {
		case o.Request != nil || o.Verbatim:
		case kube.Annotation(o.Node, kube.AnnotationHashed) != "":
			kube.DeleteMetadata(o.Node, "annotations", kube.AnnotationHashed)
		case !requestsOpen && o.Withheld == "" && kube.AsksForHash(o.Node):
			u.Errorf(o.Origin, "%s needs the function hash-dependency, which has not run on it; put it in the pipeline, between overlay and emit", kube.Identify(o.Node))
		}
	}
}
