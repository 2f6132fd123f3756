package delaunay

// constrain makes ab a side for good, unless it crosses such a side or runs through a point.
// It flips the sides in the way; of these there is always one whose quadrilateral is convex.
func (t *triangulation) constrain(a, b int) bool {
	var queue [][2]int // the sides that cross ab
	var made [][2]int  // those that the flips may have spoilt
	if t.find(a, b) < 0 {
		queue = t.crossed(a, b)
		if queue == nil {
			return false
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		p, q := queue[0][0], queue[0][1]
		e := t.find(p, q)
		c, d := t.from[previous(e)], t.from[previous(t.twin[e])]
		if t.turn(c, p, d) <= 0 || t.turn(d, q, c) <= 0 { // not convex yet
			queue = append(queue, queue[0])
			continue
		}
		t.flip(e)
		if u, v := t.turn(a, b, c), t.turn(a, b, d); u < 0 && v > 0 || u > 0 && v < 0 {
			queue = append(queue, [2]int{c, d})
		}
		made = append(made, [2]int{c, d}, [2]int{c, p}, [2]int{p, d}, [2]int{d, q}, [2]int{q, c})
	}
	t.fixed[unordered(a, b)] = true
	t.legalise(made)
	return true
}

// crossed lists the sides that the segment ab crosses, or none if it meets a point or a fixed side.
func (t *triangulation) crossed(a, b int) (sides [][2]int) {
	// Turn round a to the triangle through which ab leaves it.
	e := t.leaving[a]
	for !(t.turn(a, b, t.from[next(e)]) < 0 && t.turn(a, b, t.from[previous(e)]) > 0) {
		e = t.twin[previous(e)]
		if e == t.leaving[a] {
			return nil
		}
	}
	for e = next(e); ; { // e runs from the right of ab to its left
		side := unordered(t.from[e], t.from[next(e)])
		if t.fixed[side] {
			return nil
		}
		sides = append(sides, side)
		e = t.twin[e]
		switch apex := t.from[previous(e)]; {
		case apex == b:
			return sides
		case t.turn(a, b, apex) > 0:
			e = next(e)
		case t.turn(a, b, apex) < 0:
			e = previous(e)
		default:
			return nil
		}
	}
}

// region returns the triangles that are reached from the left of the walls without crossing one.
func (t *triangulation) region(walls [][2]int) ([]Triangle, error) {
	isWall := make([]bool, len(t.from))  // by half-edge
	number := make([]int, len(t.from)/3) // by triangle: 1 + its index in the result, or 0 until it is reached
	var order []int                      // the triangles reached
	// reach returns the index in the result of a half-edge's triangle, and queues it if it is new.
	reach := func(e int) int {
		if number[e/3] == 0 {
			order = append(order, e/3)
			number[e/3] = len(order)
		}
		return number[e/3] - 1
	}
	for _, w := range walls {
		e := t.find(w[0], w[1])
		isWall[e] = true
		reach(e)
	}
	var triangles []Triangle
	for i := 0; i < len(order); i++ {
		triangle := Triangle{Across: [3]int{-1, -1, -1}}
		for k := range 3 {
			e := 3*order[i] + k
			triangle.Corners[k] = t.from[e]
			switch {
			case isWall[e]:
			case t.twin[e] < 0: // the walls leak, or run the wrong way
				return nil, Conflict{walls[0]}
			case isWall[t.twin[e]]: // a wall with the region on its right
				return nil, Conflict{[2]int{t.from[next(e)], t.from[e]}}
			default:
				triangle.Across[k] = reach(t.twin[e])
			}
		}
		triangles = append(triangles, triangle)
	}
	return triangles, nil
}
