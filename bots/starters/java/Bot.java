import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Battleship bot. It reads one JSON message a line, and answers each with one line. The referee
 * writes compact JSON with "type" first, so matching text is enough.
 *
 * <p>System.out is for answers only. Log to System.err, and read that with `referee logs`.
 * protocol.md describes every message.
 */
public final class Bot {
    private static final Pattern SEED = Pattern.compile("\"seed\":(\\d+)");
    private static final Pattern BOARD = Pattern.compile("\"board\":\\[\"([^\\]]*)\"\\]");

    private final Random random = new Random();

    /**
     * EDIT 1: place a fleet for the ships that hello lists, or leave it to the referee. A fleet is
     * [{"name":"carrier","at":"A1","direction":"horizontal"},...].
     */
    private String place() {
        return "\"random\"";
    }

    /** EDIT 2: choose a cell. '.' is not yet shot, 'o' a miss, 'x' a hit and '#' sunk. */
    private String shoot(String[] board) {
        List<String> unshot = new ArrayList<>();
        List<String> besideAHit = new ArrayList<>();
        for (int r = 0; r < board.length; r++) {
            for (int c = board[r].indexOf('.'); c >= 0; c = board[r].indexOf('.', c + 1)) {
                String cell = String.valueOf((char) ('A' + c)) + (r + 1);
                unshot.add(cell);
                if (isHit(board, r - 1, c) || isHit(board, r + 1, c)
                        || isHit(board, r, c - 1) || isHit(board, r, c + 1)) {
                    besideAHit.add(cell);
                }
            }
        }
        List<String> choices = besideAHit.isEmpty() ? unshot : besideAHit;
        return choices.get(random.nextInt(choices.size()));
    }

    private static boolean isHit(String[] board, int r, int c) {
        return r >= 0 && r < board.length && board[r].startsWith("x", c);
    }

    private String answer(String message) {
        if (message.startsWith("{\"type\":\"place\"")) {
            random.setSeed(Long.parseLong(find(SEED, message))); // So that a run can be repeated.
            return "{\"ships\":" + place() + "}";
        }
        if (message.startsWith("{\"type\":\"shoot\"")) {
            return "{\"shot\":\"" + shoot(find(BOARD, message).replace("\"", "").split(",")) + "\"}";
        }
        return "{}"; // For hello, end, and any message of a later version.
    }

    private static String find(Pattern field, String message) {
        Matcher matcher = field.matcher(message);
        return matcher.find() ? matcher.group(1) : "";
    }

    /** Plays until the input ends. */
    public static void main(String[] arguments) throws IOException {
        Bot bot = new Bot();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(bot.answer(line));
            System.out.flush();
        }
    }
}
