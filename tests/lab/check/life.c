/* A Life program with one classic mistake switched on, as input for `glife check`.
 *
 *   cc -O1 -pthread life.c -o life && MISTAKE=in-place ./life 3 board.txt
 *
 * MISTAKE is any cause listed in docs/check.md but `unknown`. Unset, the program is right.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4 };
static int rows, cols;
static char *old, *new;

static int is(const char *mistake) {
    const char *chosen = getenv("MISTAKE");
    return chosen && !strcmp(chosen, mistake);
}

static void *stripe(void *arg) {
    int id = (int)(long)arg, width = cols / THREADS;
    int left = id * width, right = id == THREADS - 1 && !is("remainder") ? cols : left + width;
    int torus = is("wrong-edges"), seam = is("stripe-seam"), self = is("counts-self");
    int border = is("border-skipped"), most = is("wrong-rule") ? 2 : 3;
    if (is("in-place")) left = 0, right = id ? 0 : cols;
    char *out = is("in-place") ? old : new;
    if (is("race")) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        usleep(now.tv_nsec / 1000 % 300);
    }
    for (int r = 0; r < rows; r++)
        for (int c = left; c < right; c++) {
            if (border && (r == 0 || c == 0 || r == rows - 1 || c == cols - 1)) continue;
            int n = 0;
            for (int dr = -1; dr <= 1; dr++)
                for (int dc = -1; dc <= 1; dc++) {
                    int y = r + dr, x = c + dc;
                    if (torus) y = (y + rows) % rows, x = (x + cols) % cols;
                    if (y < 0 || y >= rows || x < 0 || x >= cols) continue;
                    if (seam && (x < left || x >= right)) continue;
                    if (dr || dc || self) n += old[y * cols + x];
                }
            out[r * cols + c] = old[r * cols + c] ? n >= 2 && n <= most : n == 3;
        }
    return NULL;
}

static void tick(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, stripe, (void *)i);
    if (is("race")) usleep(150); /* instead of waiting for the threads */
    else for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    if (is("in-place")) return;
    char *swap = old;
    old = new, new = swap;
}

static void print(void) {
    for (int r = 0; r < rows; r++, putchar('\n'))
        for (int c = 0; c < cols; c++) putchar(old[r * cols + c] ? '#' : '.');
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!file || fscanf(file, "Rows:%d Cols:%d", &rows, &cols) != 2) return 2;
    if (is("transposed")) { int swap = rows; rows = cols, cols = swap; }
    old = calloc(rows, cols), new = calloc(rows, cols);
    for (int i = 0, ch; i < rows * cols && (ch = fgetc(file)) != EOF;)
        if (ch == '.' || ch == '#') old[i++] = ch == '#';
    if (is("bad-output")) return puts("Welcome to Life!") < 0;
    puts("Seed board:"), print();
    if (is("crash")) abort();
    if (is("hang")) pause();
    if (is("off-by-one")) tick();
    for (int generation = 1; generation <= atoi(argv[1]); generation++)
        tick(), printf("\nGeneration %d:\n", generation), print();
    return 0;
}
