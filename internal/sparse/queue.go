package sparse

// candidate is the best merger that a cluster had when it was queued.
type candidate struct {
	fill             float64
	cluster, partner int32
}

// before breaks ties in favour of the older cluster, which keeps the tree level.
func (a candidate) before(b candidate) bool {
	return a.fill < b.fill || a.fill == b.fill && a.cluster < b.cluster
}

// queue is a binary heap. That of container/heap would allocate for each candidate.
type queue []candidate

func (q *queue) push(v candidate) {
	*q = append(*q, v)
	q.raise(len(*q)-1, v)
}

// raise puts v in the vacant place i or above it.
func (q queue) raise(i int, v candidate) {
	for ; i > 0 && v.before(q[(i-1)/2]); i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = v
}

// pop removes the first candidate. It sinks the vacancy to a leaf and fills it with the last one.
func (q *queue) pop() candidate {
	h := *q
	first, n := h[0], len(h)-1
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if h[child+1].before(h[child]) && child+1 < n {
			child++
		}
		h[i] = h[child]
		i = child
	}
	h.raise(i, h[n])
	*q = h[:n]
	return first
}
