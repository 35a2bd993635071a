// Functions and globals whose symbols say more than their source does.
namespace ns
{
int table[10];
int plain(int i)
{
    return table[i];
}
template <class T> T generic(T i)
{
    return table[i];
}
__attribute__((abi_tag("v2"))) int tagged(int i)
{
    return table[i];
}
} // namespace ns

namespace
{
int hidden[4];
}

template <class T> struct Box {
    int method(int i)
    {
        static int calls[5];
        return calls[i]++;
    }
    template <class U> int operator<<(U i)
    {
        return hidden[i]++;
    }
};

int main(int argc, char **)
{
    Box<long> box;
    return ns::plain(argc) + ns::generic(argc) + ns::tagged(argc) + box.method(argc) +
           (box << argc);
}
