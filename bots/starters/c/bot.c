/* A Battleship bot. It reads one JSON message a line, and answers each with one line.
 * The referee writes compact JSON with "type" first, so matching text is enough.
 *
 * Stdout is for answers only. Log to stderr, and read that with `referee logs`.
 * protocol.md describes every message. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 26, MAX_LINE = 65536 };

typedef struct {
    int row, column;
} Cell;

/* '.' is not yet shot, 'o' a miss, 'x' a hit and '#' sunk. */
typedef struct {
    int rows, columns;
    char marks[MAX_SIDE][MAX_SIDE + 1];
} Board;

static bool is_hit(const Board *board, int r, int c) {
    return r >= 0 && r < board->rows && c >= 0 && c < board->columns && board->marks[r][c] == 'x';
}

/* EDIT 1: place a fleet for the ships that hello lists, or leave it to the referee.
 * A fleet is [{"name":"carrier","at":"A1","direction":"horizontal"},...]. */
static const char *place(void) { return "\"random\""; }

/* EDIT 2: choose a cell. This one takes any beside a hit, else any at all. */
static Cell shoot(const Board *board) {
    Cell best = {0, 0};
    int best_score = -1, ties = 0;
    for (int r = 0; r < board->rows; r++) {
        for (int c = 0; c < board->columns; c++) {
            int score = is_hit(board, r - 1, c) || is_hit(board, r + 1, c) ||
                        is_hit(board, r, c - 1) || is_hit(board, r, c + 1);
            if (board->marks[r][c] != '.' || score < best_score) continue;
            ties = score > best_score ? 1 : ties + 1;
            best_score = score;
            if (rand() % ties == 0) best = (Cell){r, c};
        }
    }
    return best;
}

/* The text after a key, such as "\"seed\":". */
static const char *after(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? found + strlen(key) : "";
}

static Board read_board(const char *line) {
    Board board = {0};
    const char *text = after(line, "\"board\":[");
    for (; *text == '"' && board.rows < MAX_SIDE; text += board.columns + 3) {
        board.columns = (int)strcspn(text + 1, "\"");
        memcpy(board.marks[board.rows++], text + 1, (size_t)board.columns);
    }
    return board;
}

int main(void) {
    static char line[MAX_LINE + 2];
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "{\"type\":\"place\"") == line) {
            /* So that a run can be repeated. */
            srand((unsigned)strtoull(after(line, "\"seed\":"), NULL, 10));
            printf("{\"ships\":%s}\n", place());
        } else if (strstr(line, "{\"type\":\"shoot\"") == line) {
            Board board = read_board(line);
            Cell cell = shoot(&board);
            printf("{\"shot\":\"%c%d\"}\n", 'A' + cell.column, cell.row + 1);
        } else {
            puts("{}"); /* For hello, end, and any message of a later version. */
        }
        fflush(stdout);
    }
    return 0;
}
