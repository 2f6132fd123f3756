package sparse

import "slices"

// extent is n words from an offset.
type extent struct{ at, n int }

// arena hands out offsets by first fit. It holds no memory: it only plans where each matrix will lie.
type arena struct {
	top   int      // all from here on is free
	holes []extent // in order, touching neither each other nor top
}

func (a *arena) take(n int) (at int) {
	for i, hole := range a.holes {
		if hole.n > n {
			a.holes[i] = extent{hole.at + n, hole.n - n}
			return hole.at
		}
		if hole.n == n {
			a.holes = slices.Delete(a.holes, i, i+1)
			return hole.at
		}
	}
	a.top += n
	return a.top - n
}

func (a *arena) release(e extent) {
	if e.n == 0 {
		return
	}
	i, _ := slices.BinarySearchFunc(a.holes, e.at, func(hole extent, at int) int { return hole.at - at })
	j := i // holes[i:j] touch e
	if j < len(a.holes) && a.holes[j].at == e.at+e.n {
		e.n += a.holes[j].n
		j++
	}
	if i > 0 && a.holes[i-1].at+a.holes[i-1].n == e.at {
		i--
		e = extent{a.holes[i].at, a.holes[i].n + e.n}
	}
	if e.at+e.n == a.top {
		a.top = e.at
		a.holes = a.holes[:i]
	} else {
		a.holes = slices.Replace(a.holes, i, j, e)
	}
}
