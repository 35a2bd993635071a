/* gcc calls this static count.0, and clang main.count. */
int main(int argc, char **argv)
{
    static int count[8];
    (void)argv;
    return count[argc]++;
}
