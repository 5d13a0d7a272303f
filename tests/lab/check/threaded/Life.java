// A right Life on threads: Life GENERATIONS FILE THREADS MODE. The modes differ in who does the work.
import java.nio.file.*;
import java.util.*;

public class Life {
    static char[][] old, next;

    static void compute(int first, int end) {
        int rows = old.length, cols = old[0].length;
        for (int cell = first; cell < end; cell++) {
            int r = cell / cols, c = cell % cols, nine = 0;
            for (int y = Math.max(r - 1, 0); y < Math.min(r + 2, rows); y++)
                for (int x = Math.max(c - 1, 0); x < Math.min(c + 2, cols); x++) nine += old[y][x] == '#' ? 1 : 0;
            next[r][c] = nine == 3 || nine == 4 && old[r][c] == '#' ? '#' : '.';
        }
    }

    public static void main(String[] args) throws Exception {
        old = Files.lines(Path.of(args[1])).skip(2).map(String::toCharArray).toArray(char[][]::new);
        String mode = args[3];
        long cells = old.length * old[0].length, threads = mode.contains("cell") ? cells : Long.parseLong(args[2]);
        for (int generation = 0; generation < Integer.parseInt(args[0]); generation++) {
            if (mode.contains("frames"))
                for (char[] row : old) {
                    for (char mark : row) System.out.print(mark);
                    System.out.println();
                }
            next = new char[old.length][old[0].length];
            List<Thread> workers = new ArrayList<>();
            for (long k = 0; k < threads; k++) {
                int first = (int) (cells * k / threads), end = (int) (cells * (k + 1) / threads);
                Thread worker = new Thread(() -> compute(first, end + (mode.equals("overruns") ? 1 : 0)));
                workers.add(worker);
                if (mode.contains("run()")) worker.run();
                else worker.start();
                if (mode.contains("joins-early")) worker.join();
            }
            for (Thread worker : workers) worker.join();
            old = next;
        }
        for (char[] row : old) System.out.println(row);
    }
}
