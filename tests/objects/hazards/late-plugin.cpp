// Calls functions that ASan wraps, from libraries that its host does not start with.
#include <crypt.h>
#include <cstdio>
#include <stdexcept>
#include <string>

extern "C" void run()
{
    try {
        throw std::runtime_error("thrown here");
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    try {
        std::printf("%d\n", std::stoi("thrown by the library"));
    } catch (const std::invalid_argument &error) {
        std::puts(error.what());
    }
    static crypt_data data;
    std::puts(crypt("phrase", "$5$salt"));
    std::puts(crypt_r("phrase", "$6$salt", &data));
}
