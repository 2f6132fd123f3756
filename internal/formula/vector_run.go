package formula

// rowMachine holds the memory for running a rowProgram. It works on a few rows at a time, a tile.
type rowMachine struct {
	program *rowProgram
	rows    int
	params  []float64
	isReady bool   // values is up to date
	values  Rows   // a row for each uniform
	whole   []Rows // by slot
	tile    []Rows // their parts for the rows in hand
	results []Rows
}

func (m *rowMachine) load(params []float64) {
	m.params = params
	m.isReady = false
}

// prepare works out the uniforms. It waits for a run, since a network uses only some of the orders.
func (m *rowMachine) prepare() {
	m.values.Resize(len(m.program.uniforms)+1, m.rows) // a step without uniforms still slices the first
	for i, u := range m.program.uniforms {
		for row := range m.rows {
			v := u.value
			if u.op == opParameter {
				v = m.params[int(u.value)*m.rows+row]
			} else if u.op != opConst {
				v = u.op.apply(m.values.At(u.operands[0], row), m.values.At(u.operands[1], row), m.values.At(u.operands[2], row))
			}
			m.values.Set(i, row, v)
		}
	}
	m.isReady = true
	if m.whole == nil {
		m.whole, m.tile = make([]Rows, m.program.slots), make([]Rows, m.program.slots)
	}
}

// run does a pass and returns its results. The given rows are the values of consecutive arguments, of which from is the first.
func (m *rowMachine) run(pass int, from op, arguments ...Rows) []Rows {
	const tileSize = 512 // values; the temporaries then stay in the first cache
	if !m.isReady {
		m.prepare()
	}
	copy(m.whole[from-opX:], arguments)
	cols := arguments[0].Cols
	p := &m.program.passes[pass]
	perTile := min(max(tileSize/max(cols, 1), 1), m.rows)
	for slot := numArguments; slot < m.program.slots && pass == 0; slot++ {
		if slot < m.program.firstTemporary {
			m.whole[slot].Resize(m.rows, cols)
		} else {
			m.whole[slot].Resize(perTile, cols)
		}
	}
	for row := 0; row < m.rows && cols > 0; row += perTile {
		count := min(perTile, m.rows-row)
		for slot := range m.whole {
			if whole := &m.whole[slot]; slot >= m.program.firstTemporary {
				m.tile[slot] = whole.Slice(0, count, 0, cols)
			} else if whole.Cols == cols {
				m.tile[slot] = whole.Slice(row, row+count, 0, cols)
			}
		}
		for i := range p.steps {
			if s := &p.steps[i]; s.scalar == opConst {
				s.vector.Apply(&m.tile[s.dst], &m.tile[s.x], &m.tile[s.y], m.values.Row(s.a)[row:], m.values.Row(s.b)[row:])
			} else {
				m.runScalar(s, row)
			}
		}
	}
	m.results = m.results[:0]
	for _, slot := range p.results {
		m.results = append(m.results, m.whole[slot])
	}
	return m.results
}

// runScalar does a step point by point, on the tile that starts at a row.
func (m *rowMachine) runScalar(s *rowStep, first int) {
	dst := m.tile[s.dst]
	for row := range dst.Rows {
		var operands [3][]float64
		var strides [3]int
		for i, operand := range s.operands {
			if operand < 0 {
				operands[i] = m.values.Row(^operand)[first+row:]
			} else {
				operands[i] = m.tile[operand].Row(row)
				strides[i] = 1
			}
		}
		out := dst.Row(row)
		for j := range out {
			out[j] = s.scalar.apply(operands[0][j*strides[0]], operands[1][j*strides[1]], operands[2][j*strides[2]])
		}
	}
}
