package sparse

// offer is a merger that one cluster proposes to another.
type offer struct {
	price  float64
	by, to int32
}

// before breaks ties in favour of the older cluster, which keeps the tree level.
func (a offer) before(b offer) bool { return a.price < b.price || a.price == b.price && a.by < b.by }

// queue is a binary heap. That of container/heap would allocate for each offer.
type queue []offer

func (q *queue) push(v offer) {
	*q = append(*q, v)
	q.raise(len(*q)-1, v)
}

// raise puts v in the vacant place i or above it.
func (q queue) raise(i int, v offer) {
	for ; i > 0 && v.before(q[(i-1)/2]); i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = v
}

// pop sinks the vacancy to a leaf and fills it with the last offer.
func (q *queue) pop() offer {
	h, n, i := *q, len(*q)-1, 0
	first := h[0]
	for child := 1; child < n; child = 2*i + 1 {
		if h[child+1].before(h[child]) && child+1 < n {
			child++
		}
		h[i], i = h[child], child
	}
	h.raise(i, h[n])
	*q = h[:n]
	return first
}
