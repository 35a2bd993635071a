// Throws, by way of a C++ library that its host does not start with.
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
}
