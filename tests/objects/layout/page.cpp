// Globals for the HTML page: at both edges of a section, with long names, and enough for two pages.
#ifndef TABLE
#define TABLE 8
#endif

#define FILLERS(stem) int stem##0 = 1, stem##1 = 1, stem##2 = 1, stem##3 = 1, stem##4 = 1
#define EDGES __attribute__((section("edges")))

EDGES char edge_first[16] = {1};
EDGES char edge_middle[4096] = {1};
EDGES char edge_last[16] = {1};

int table[TABLE] = {1};
__attribute__((used)) static int private_count = 1;

namespace a_project_with_a_long_name::an_inner_namespace::implementation_details
{
template <typename Key, typename Value> struct registry {
    static long insertions[8], evictions[8];
};
template <typename Key, typename Value> long registry<Key, Value>::insertions[8] = {1};
template <typename Key, typename Value> long registry<Key, Value>::evictions[8] = {1};
template struct registry<unsigned long long, registry<const char *, long double>>;
} // namespace a_project_with_a_long_name::an_inner_namespace::implementation_details

FILLERS(north);
FILLERS(east);
FILLERS(south);
FILLERS(west);
FILLERS(up);

__attribute__((section("small_records"))) int numbers[400] = {1};
