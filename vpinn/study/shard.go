package study

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Shard is share Index, from 1, of Count. The runs are dealt out in turn.
type Shard struct{ Index, Count int }

// ParseShard reads a shard written as I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if errIndex != nil || errCount != nil || n == 0 {
		return Shard{}, badShard(text)
	}
	return Shard{i, n}, Shard{i, n}.check()
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
		return badShard(s.String())
	}
	return nil
}

func badShard(text string) error {
	return &vpinn.InputError{Key: "--shard", Cause: fmt.Sprintf("expected I/N with I from 1 to N, as in 1/4, not %q", text)}
}

// shardOf returns the Index of the shard that has the run at a position, from 0, in the study.
func shardOf(position, count int) int { return position%count + 1 }

// positions returns those of the shard's runs among all the runs of a study. The zero Shard has them all.
func (s Shard) positions(runs int) (own []int) {
	for i := range runs {
		if s.Count == 0 || shardOf(i, s.Count) == s.Index {
			own = append(own, i)
		}
	}
	return own
}
