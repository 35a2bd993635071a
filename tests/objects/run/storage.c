/* A library with more initial-exec storage than the loader keeps spare. */
static __thread char scratch[20000] __attribute__((tls_model("initial-exec"))) = {7};

int scratch_at(int index);

int scratch_at(int index)
{
    return scratch[index]++;
}
