/* Heat spreads through a plate and a block that are global arrays, as in numerical codes. */
#include <stdio.h>

enum {
    WIDTH = 258,
    SIDE = 42,
    STEPS = 3000,
};

static double plate[WIDTH][WIDTH], next_plate[WIDTH][WIDTH];
static double block[SIDE][SIDE][SIDE], next_block[SIDE][SIDE][SIDE];

/* It names its arrays... */
static void relax_plate(void)
{
    for (int i = 1; i < WIDTH - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            next_plate[i][j] =
                0.25 * (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]);
    for (int i = 1; i < WIDTH - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            plate[i][j] += 0.9 * (next_plate[i][j] - plate[i][j]);
}

/* ...and this one is given them, as a Fortran subroutine is. */
__attribute__((noinline)) static void relax_block(double (*to)[SIDE][SIDE],
                                                  double (*from)[SIDE][SIDE])
{
    for (int i = 1; i < SIDE - 1; i++)
        for (int j = 1; j < SIDE - 1; j++)
            for (int k = 1; k < SIDE - 1; k++)
                to[i][j][k] = 0.4 * from[i][j][k] +
                              0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                     from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1]);
}

int main(void)
{
    for (int i = 0; i < WIDTH * WIDTH; i++)
        plate[i / WIDTH][i % WIDTH] = 1 + i % 17;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        block[i / SIDE / SIDE][i / SIDE % SIDE][i % SIDE] =
            next_block[i / SIDE / SIDE][i / SIDE % SIDE][i % SIDE] = 1 + i % 13;
    for (int step = 0; step < STEPS; step++) {
        relax_plate();
        relax_block(next_block, block);
        relax_block(block, next_block);
    }
    return printf("%.6f %.6f\n", plate[WIDTH / 2][WIDTH / 3], block[SIDE / 2][SIDE / 3][SIDE / 4]) <
           0;
}
