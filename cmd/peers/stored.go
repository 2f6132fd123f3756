package main

import (
	"encoding/json"
	"os"
	"slices"
)

// peer is an entry of setups.json or adaptive.json: the fastest set-up that tune.py
// or search.py found for a method to reach an error level.
type peer struct {
	Problem string
	Level   float64
	// Peer is the freedom of the search: "stated", "q2" and "p2" have fixed elements, and
	// "best" has a free choice; "told" knows where the layers are, and "blind" does not.
	Peer   string
	Method string
	Setup  json.RawMessage
}

func (p peer) kind() string { return p.Peer + " " + p.Method }

func storedPeers(file, problem string) (peers []peer, err error) {
	text, err := os.ReadFile(scripts + "/" + file)
	if err == nil {
		err = json.Unmarshal(text, &peers)
	}
	return slices.DeleteFunc(peers, func(p peer) bool { return p.Problem != problem }), err
}
