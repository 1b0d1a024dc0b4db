package ir

// Dominators is the dominator tree of a function. It keeps its storage between uses.
type Dominators struct {
	nodes []domNode
}

// A domNode's skip is an ancestor placed so that any other is a logarithmic number of steps away.
type domNode struct {
	parent, skip BlockID
	depth        int32
}

// Build computes the tree. In reducible flow the back edges play no part.
func (d *Dominators) Build(f *Func) {
	d.nodes = Cleared(d.nodes, len(f.Blocks))
	for b := BlockID(1); int(b) < len(f.Blocks); b++ {
		preds := f.Blocks[b].Preds
		if len(preds) == 0 {
			continue
		}
		parent := preds[0]
		for _, p := range preds[1:] {
			if p < b {
				parent = d.Common(parent, p)
			}
		}
		up := d.nodes[parent]
		node := domNode{parent: parent, skip: parent, depth: up.depth + 1}
		if far := d.nodes[up.skip]; up.depth-far.depth == far.depth-d.nodes[far.skip].depth {
			node.skip = far.skip
		}
		d.nodes[b] = node
	}
}

// Parent returns the immediate dominator of b; the entry is its own.
func (d *Dominators) Parent(b BlockID) BlockID { return d.nodes[b].parent }

// atOrBefore returns the last dominator of b that is no later than limit.
func (d *Dominators) atOrBefore(b, limit BlockID) BlockID {
	for b > limit {
		if node := d.nodes[b]; node.skip > limit {
			b = node.skip
		} else {
			b = node.parent
		}
	}
	return b
}

// Dominates reports whether every path to b passes through a.
func (d *Dominators) Dominates(a, b BlockID) bool { return d.atOrBefore(b, a) == a }

// Common returns the last block that dominates both a and b.
func (d *Dominators) Common(a, b BlockID) BlockID {
	for a != b {
		a, b = min(a, b), max(a, b)
		b = d.atOrBefore(b, a)
	}
	return a
}
