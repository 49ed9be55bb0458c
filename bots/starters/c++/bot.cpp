// A Battleship bot. It reads one JSON message a line, and answers each with one line.
// The referee writes compact JSON with "type" first, so matching text is enough.
//
// Stdout is for answers only. Log to stderr, and read that with `referee logs`.
// protocol.md describes every message.

#include <iomanip>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

struct Cell {
    int row, column;
};

// One string a row: '.' is not yet shot, 'o' a miss, 'x' a hit and '#' sunk.
using Board = std::vector<std::string>;

// The mark on a cell, or a space if it is off the board.
char mark(const Board &board, int r, int c) {
    bool is_inside = r >= 0 && r < int(board.size()) && c >= 0 && c < int(board[r].size());
    return is_inside ? board[r][c] : ' ';
}

// EDIT 1: place a fleet for the ships that hello lists, or leave it to the referee.
// A fleet is [{"name":"carrier","at":"A1","direction":"horizontal"},...].
std::string place() { return R"("random")"; }

// EDIT 2: choose a cell. This one takes any beside a hit, else any at all.
Cell shoot(const Board &board, std::mt19937_64 &random) {
    auto is_hit = [&](int r, int c) { return mark(board, r, c) == 'x'; };
    std::vector<Cell> open, beside_hit;
    for (int r = 0; r < int(board.size()); r++) {
        for (int c = 0; c < int(board[r].size()); c++) {
            if (board[r][c] != '.') continue;
            open.push_back({r, c});
            if (is_hit(r - 1, c) || is_hit(r + 1, c) || is_hit(r, c - 1) || is_hit(r, c + 1)) {
                beside_hit.push_back({r, c});
            }
        }
    }
    const auto &choices = beside_hit.empty() ? open : beside_hit;
    return choices[random() % choices.size()];
}

// The text after a key, such as "seed":.
std::string after(const std::string &line, const std::string &key) {
    auto found = line.find(key);
    return found == std::string::npos ? "" : line.substr(found + key.size());
}

Board read_board(const std::string &line) {
    Board board;
    std::istringstream text(after(line, R"("board":[)"));
    for (std::string row; text >> std::quoted(row);) {
        board.push_back(row);
        if (text.get() != ',') break;
    }
    return board;
}

int main() {
    std::mt19937_64 random;
    for (std::string line; std::getline(std::cin, line);) {
        if (line.find(R"({"type":"place")") == 0) {
            random.seed(std::stoull(after(line, R"("seed":)"))); // So that a run can be repeated.
            std::cout << R"({"ships":)" << place() << '}';
        } else if (line.find(R"({"type":"shoot")") == 0) {
            auto [row, column] = shoot(read_board(line), random);
            std::cout << R"({"shot":")" << char('A' + column) << row + 1 << R"("})";
        } else {
            std::cout << "{}"; // For hello, end, and any message of a later version.
        }
        std::cout << '\n' << std::flush;
    }
}
