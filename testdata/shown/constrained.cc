// Each class declares two copy constructors, and only a constraint says which it has.
#define HOLDER(Name)                                                                   \
	template <class T, bool is_plain> struct Name {                                \
		T held;                                                                \
		Name(T value) : held(value) {}                                         \
		Name(const Name &other) requires(!is_plain) : held(other.held) {}      \
		Name(const Name &) = default;                                          \
	}

HOLDER(Own);
HOLDER(_Reserved);

__attribute__((noipa)) Own<long, true> in_register(long n) { return n; }
__attribute__((noipa)) _Reserved<long, true> of_the_library(long n) { return n; }

int main() { return in_register(3).held - of_the_library(3).held; }
