package node

import "sigs.k8s.io/kustomize/kyaml/yaml"

// arena hands out nodes from larger blocks, because allocating them one by one would be most
// of the work of a render. The zero value is ready for use.
type arena struct {
	nodes    []yaml.Node
	pointers []*yaml.Node
}

const blockSize = 64

// arenaFor returns an arena with exactly enough room for a copy of n.
func arenaFor(n *yaml.Node) *arena {
	size := countNodes(n)
	return &arena{make([]yaml.Node, size), make([]*yaml.Node, size-1)}
}

func countNodes(n *yaml.Node) int {
	total := 1
	if n != nil {
		for _, child := range n.Content {
			total += countNodes(child)
		}
	}
	return total
}

func (a *arena) node() *yaml.Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]yaml.Node, blockSize)
	}
	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

// list returns a slice for a node's Content. The slice has no spare capacity, so appending to
// it cannot overwrite the Content of another node in the block.
func (a *arena) list(length int) []*yaml.Node {
	if len(a.pointers) < length {
		a.pointers = make([]*yaml.Node, max(length, blockSize))
	}
	list := a.pointers[:length:length]
	a.pointers = a.pointers[length:]
	return list
}
