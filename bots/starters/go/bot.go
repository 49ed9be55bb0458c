// A Battleship bot. It reads one JSON message a line, and answers each with one line.
//
// Stdout is for answers only. Log with log.Println, which writes to stderr, and read that with
// `referee logs`. protocol.md describes every message.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
)

// The fields that this bot uses. Any others are ignored.
type message struct {
	Type  string   `json:"type"`
	Seed  int64    `json:"seed"`
	Board []string `json:"board"`
}

var random = rand.New(rand.NewSource(0))

// EDIT 1: place a fleet for the ships that hello lists, or leave it to the referee. A fleet is
// [{"name":"carrier","at":"A1","direction":"horizontal"},...].
func place() any {
	return "random"
}

// EDIT 2: choose a cell. '.' is not yet shot, 'o' a miss, 'x' a hit and '#' sunk.
func shoot(board []string) string {
	isHit := func(r, c int) bool {
		return r >= 0 && r < len(board) && c >= 0 && c < len(board[r]) && board[r][c] == 'x'
	}
	var unshot, besideAHit []string
	for r, row := range board {
		for c, mark := range row {
			if mark != '.' {
				continue
			}
			cell := fmt.Sprintf("%c%d", 'A'+c, r+1)
			unshot = append(unshot, cell)
			if isHit(r-1, c) || isHit(r+1, c) || isHit(r, c-1) || isHit(r, c+1) {
				besideAHit = append(besideAHit, cell)
			}
		}
	}
	choices := unshot
	if len(besideAHit) > 0 {
		choices = besideAHit
	}
	return choices[random.Intn(len(choices))]
}

func answer(request message) map[string]any {
	switch request.Type {
	case "place":
		random.Seed(request.Seed) // So that a run can be repeated.
		return map[string]any{"ships": place()}
	case "shoot":
		return map[string]any{"shot": shoot(request.Board)}
	default:
		return map[string]any{} // For hello, end, and any message of a later version.
	}
}

func main() {
	input := json.NewDecoder(os.Stdin)
	output := json.NewEncoder(os.Stdout)
	for {
		var request message
		err := input.Decode(&request)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			err = output.Encode(answer(request))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
