package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// workloads has a hash of each object's meaning, by kind, namespace and name.
type workloads map[string][sha256.Size]byte

// readWorkloads reads a stream of objects, or a ResourceList.
func readWorkloads(file string) (workloads, error) {
	stream, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	w := workloads{}
	decoder := yaml.NewDecoder(bufio.NewReader(stream))
	for {
		var object map[string]any
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return w, nil
		}
		if err == nil && object != nil {
			err = w.add(object)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
}

// add records an object, without the annotations and labels that differ from tool to tool.
func (w workloads) add(object map[string]any) error {
	if object["kind"] == "ResourceList" {
		return w.addItems(object)
	}
	metadata := mappingAt(object, "metadata")
	delete(metadata, "annotations")
	for _, label := range []string{"app.kubernetes.io/name", "md.spinnaker.io/plugin"} {
		delete(mappingAt(metadata, "labels"), label)
		delete(mappingAt(object, "spec", "template", "metadata", "labels"), label)
	}
	if len(mappingAt(metadata, "labels")) == 0 {
		delete(metadata, "labels")
	}
	id := fmt.Sprintf("%v/%v/%v", object["kind"], metadata["namespace"], metadata["name"])
	if _, twice := w[id]; twice {
		return fmt.Errorf("%s is there twice", id)
	}
	data, err := json.Marshal(object)
	w[id] = sha256.Sum256(data)
	return err
}

// mappingAt returns the mapping at a path, or nil.
func mappingAt(mapping map[string]any, path ...string) map[string]any {
	for _, key := range path {
		mapping, _ = mapping[key].(map[string]any)
	}
	return mapping
}

// addItems records the workloads of a ResourceList. It leaves out Keelson's, Flux's and kustomize's own objects.
func (w workloads) addItems(list map[string]any) error {
	items, _ := list["items"].([]any)
	for _, item := range items {
		object, _ := item.(map[string]any)
		group, _, _ := strings.Cut(fmt.Sprint(object["apiVersion"]), "/")
		if slices.Contains([]string{"keelson.dev", "kustomize.toolkit.fluxcd.io", "kustomize.config.k8s.io"}, group) {
			continue
		}
		if err := w.add(object); err != nil {
			return err
		}
	}
	return nil
}

// sameWorkloads fails unless each file has that many objects, and all files have the same objects.
func sameWorkloads(objects int, files ...string) error {
	var first workloads
	for _, file := range files {
		w, err := readWorkloads(file)
		if err != nil {
			return err
		}
		if len(w) != objects {
			return fmt.Errorf("%s has %d objects, not %d", file, len(w), objects)
		}
		for _, id := range slices.Sorted(maps.Keys(first)) {
			if w[id] != first[id] {
				return fmt.Errorf("%s differs between %s and %s; run with -keep to compare them", id, files[0], file)
			}
		}
		if first == nil {
			first = w
		}
	}
	return nil
}
