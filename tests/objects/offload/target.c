/* One OpenMP target region. */
int main(void)
{
    int count = 0;
#pragma omp target map(count)
    count++;
    return count - 1;
}
