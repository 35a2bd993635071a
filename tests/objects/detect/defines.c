/* What declares.c takes to be larger than it is. Each group fills a word, so `verbose` is aligned
 * for an int by chance, and `quiet` is not. */
_Alignas(8) int table[4] = {1, 2, 3, 4};
char verbose = 1, quiet = 1, spare_one = 1, spare_two = 1;
char level = 1, spare_three = 1, spare_four = 1, spare_five = 1;
char written = 1;
_Alignas(8) unsigned char aligned_flag = 1;
