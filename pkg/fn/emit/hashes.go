package emit

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// checkHashes refuses objects that still ask for a hash, and takes the mark off
// those that hash-dependency has answered.
func checkHashes(u *krm.Unit) {
	// It waits for the functions before it, and then those are the ones to name.
	waited := slices.ContainsFunc(u.Objects, func(o *krm.Object) bool { return o.Request != nil && o.Request.Function != "emit" })
	for _, o := range u.Objects {
		switch {
		case o.Request != nil || o.Verbatim:
		case kube.Annotation(o.Node, kube.AnnotationHashed) != "":
			kube.DeleteMetadata(o.Node, "annotations", kube.AnnotationHashed)
		case !waited && o.Withheld == "" && kube.AsksForHash(o.Node):
			u.Errorf(o.Origin, "%s needs the function hash-dependency, which has not run on it; put it in the pipeline, between overlay and emit", kube.Identify(o.Node))
		}
	}
}
